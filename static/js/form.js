// A field form: filled from the bundle, kept as a draft, and queued when it is signed.

import { Failure, call, photoPath, sitePath, withQuery } from "./api.js";
import { HOUR, SiteClock, clockIsWrong, formatTime, serverNow } from "./clock.js";
import { actionButton, byId, element, showText } from "./dom.js";
import { Draft, DraftFiles } from "./forms/draft.js";
import { loadLots } from "./forms/load_lots.js";
import { PositionWatcher } from "./forms/position.js";
import { Preview } from "./forms/preview.js";
import { Visit } from "./forms/visit.js";
import { newId } from "./ids.js";
import { currentOwner, leaveIfOwnerChanged } from "./phone/owner.js";
import { announce, enqueue, queued, remove } from "./phone/queue.js";
import { sendStatus, sendAll, sendUnstored } from "./phone/sender.js";
import { openSite } from "./phone/sites.js";
import { start } from "./phone/start.js";
import { mendPath } from "./phone/unsent.js";
import { clearRefusal, refuse, showInputErrors } from "./errors.js";
import { tr } from "./languages.js";
import { couldNotOpen, showSite } from "./shell.js";

const WAIT_FOR_RECEIPT = 4000;
const PREVIEW_AFTER = 300;
const isStale = (refusal) => Boolean(refusal?.faults.some(({ field }) => field === "based_on"));
const entryForm = byId("entry");
const saveButton = byId("save");

class FieldForm {
  static async open() {
    const query = new URLSearchParams(location.search);
    const { me, site, fresh } = await openSite(query.get("site"));
    showSite(site);
    const { facilityTask } = entryForm.dataset;
    if (site.facility && facilityTask) document.title = document.querySelector("h1").textContent = facilityTask;
    if (!me.may_record.includes(entryForm.dataset.kind)) throw new Failure(tr("Your role cannot record this."));
    showText("as-of", fresh ? "" : tr("Working from this phone's copy of the site, as of {time}.", { time: formatTime(site.asOf, site.timezone) }));
    byId("clock").hidden = !clockIsWrong(me);
    const form = new FieldForm(me, site, query);
    if (site.lots) form.lots = await loadLots(entryForm);
    form.mending = await form.queuedAs(query.get("mend"));
    const draft = await form.draft.find();
    const kept = isStale(form.mending?.refusal) ? undefined : form.mending?.subject;
    form.fill(kept ?? (await subjectOf(site, query, (draft ?? form.mending)?.state)), draft);
    return form;
  }

  constructor(me, site, query) {
    Object.assign(this, { me, site, query, files: new DraftFiles(me.email) });
    this.about = { siteId: site.id, siteName: site.name, timezone: site.timezone, title: document.querySelector("h1").textContent };
    this.draft = new Draft(me.email, this.files, this.about);
    this.positionWatcher = new PositionWatcher(byId("position"));
  }

  async queuedAs(key) {
    return (await queued(this.me.email)).find((visit) => visit.key === key);
  }

  fill(subject, draft) {
    if (this.query.has("mend") && !this.mending?.refusal) throw new Failure(tr("That entry is no longer waiting to be mended."));
    const { me, site, query, files, lots } = this;
    const { photoLimit, photoSignature } = entryForm.dataset;
    const limits = { photoLimit: Number(photoLimit), photoSignature: new RegExp(`^(${photoSignature})`, "s") };
    this.subject = subject;
    this.visit = new Visit(entryForm, { me, site, query, files, lots, clock: new SiteClock(site.timezone, me), ...limits }, subject);
    showSubject(subject);
    const amends = Boolean(subject.label);
    this.preview = new Preview(me.email, site.id, { amends, fromServer: amends || "needsSignal" in entryForm.dataset });
    const earlier = draft ?? this.mending;
    if (earlier) {
      files.ids.push(...earlier.files);
      this.isMerged = this.visit.isOutdated(earlier.state);
      this.visit.resume(earlier.state, Boolean(this.mending));
    }
    if (draft) this.offerToStartOver(draft);
    if (!subject.original && !this.mending) this.positionWatcher.start();
  }

  offerToStartOver({ at }) {
    byId("draft").hidden = false;
    const time = formatTime(at, this.site.timezone);
    byId("draft").firstChild.textContent = history.state?.changedElsewhere
      ? tr("Not saved: another tab changed this form. Check its draft from {time}.", { time })
      : tr("This is your draft from {time}.", { time });
    history.replaceState(null, "");
    byId("draft").lastChild.onclick = async () => {
      if (!confirm(tr("Erase this draft and its photos?"))) return;
      await this.draft.discard(this.mending?.files ?? []);
      location.reload();
    };
  }

  listen() {
    entryForm.addEventListener("input", () => this.changed());
    entryForm.addEventListener("change", () => this.changed());
    entryForm.addEventListener("submit", (event) => {
      event.preventDefault();
      if (saveButton.disabled) return;
      saveButton.disabled = entryForm.inert = true;
      this.sign().finally(() => (saveButton.disabled = entryForm.inert = Boolean(this.done)));
    });
    // A phone keyboard's "Go" key must not sign a record, or issue an order.
    entryForm.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target.matches("input:not([type=file])")) event.preventDefault();
    });
    addEventListener("beforeunload", (event) => sendStatus.unstored && !this.done && event.preventDefault());
    setInterval(() => entryForm.querySelector("[type=datetime-local]:focus") || this.visit.tick(), 10_000);
    entryForm.hidden = false;
    this.visit.progress?.show();
    this.showBefore();
    if (this.isMerged) this.showMerge();
    else if (this.mending) this.showRefusal(this.mending.refusal);
    this.previewSoon();
  }

  showMerge() {
    const notice = this.subject.changed ?? tr("Its gauge reading was corrected after you opened it.");
    refuse(tr("Not saved yet"), notice, tr("The form now shows those changes with yours. Check it, and save."));
  }

  // A void is previewed before its reason is typed.
  previewSoon() {
    if (!this.preview.fromServer) return;
    clearTimeout(this.previewTimer);
    this.previewTimer = setTimeout(() => {
      if (this.signing) return;
      const errors = [];
      const entries = this.visit.drafts(errors).filter(Boolean).map(({ entry }) => entry);
      if (this.visit.kind === "void") this.preview.show([{ ...entries[0], note: "-" }]);
      else this.preview.show(errors.length ? null : entries);
    }, PREVIEW_AFTER);
  }

  async changed() {
    if (this.signing) return;
    this.showBefore();
    this.previewSoon();
    sendStatus.unstored = !(await this.draft.save(this.visit.state(), serverNow(this.me)));
    if (sendStatus.unstored) showText("as-of", tr("This phone cannot store this form. Keep the page open until it is sent."));
    announce();
  }

  // Shows the "before" photos, so that the "after" can be taken from the same spot.
  showBefore() {
    const field = this.visit.fields.get("ref");
    const [ref] = field?.state() ?? [];
    const optional = entryForm.querySelector("[data-photos=entry] .optional");
    if (optional) optional.hidden = this.visit.needsPhoto();
    if (!byId("before") || ref === this.beforeOf || !["repair", "cleanup"].includes(this.visit.kind)) return;
    this.beforeOf = ref;
    const items = (field.options().find(({ id }) => id === ref)?.photos ?? []).map((digest) => {
      const src = `${photoPath(this.site.id, digest)}/preview?size=thumbnail`;
      return element("li", {}, element("img", { src, alt: tr("Before"), onload: () => (byId("before").hidden = false) }));
    });
    byId("before").hidden = true;
    byId("before").lastChild.replaceChildren(...items);
  }

  async sign() {
    if (leaveIfOwnerChanged()) return;
    await this.files.busy;
    clearRefusal(entryForm);
    const errors = [];
    const drafts = this.visit.drafts(errors);
    if (errors.length) return showInputErrors(errors);
    if (!(await this.preview.confirm(drafts.map(({ entry }) => entry), this.visit.questions(drafts)))) return;
    this.visit.stopClock();
    this.signing = true;
    const signed = this.signed(drafts);
    const stored = this.files.inMemory.size === 0 && (await enqueue(this.me, signed, this.draft.seen.size ? [this.draft.key] : []).then(() => true, () => false));
    await (stored ? this.sendQueued(signed) : this.sendDirectly(signed));
    this.signing = this.done;
  }

  // Returns the device time and position, fixed at the first signing so that retries match.
  // An entry about an earlier time gets no position.
  stampFor({ at, from_paper }) {
    const onTheSpot = !from_paper && Math.abs(serverNow(this.me) - Date.parse(at)) < HOUR;
    const position = onTheSpot ? this.positionWatcher.position : undefined;
    this.stamp ??= this.mending?.stamp ?? { device_time: new Date().toISOString(), position };
    return this.stamp;
  }

  signed(drafts) {
    const stamp = this.stampFor(drafts[0].entry);
    const attached = drafts.flatMap(({ picker }) => picker?.state() ?? []).filter(({ file }) => file);
    return {
      ...this.about,
      key: this.mending?.key ?? newId(),
      order: this.mending?.order,
      url: location.pathname + location.search,
      signedAt: serverNow(this.me),
      entries: drafts.map(({ entry, picker }) => ({ ...entry, ...picker?.fields(), ...stamp, position: stamp.position ?? entry.position })),
      photos: [...new Map(attached.map((photo) => [photo.digest, photo])).values()],
      files: this.files.ids,
      state: this.visit.state(),
      subject: this.subject,
      stamp,
    };
  }

  async sendQueued({ key, url }) {
    await Promise.race([sendAll(this.me.email), new Promise((resolve) => setTimeout(resolve, WAIT_FOR_RECEIPT))]);
    const visit = await this.queuedAs(key);
    if (visit?.refusal?.status === 422) {
      this.mending = visit;
      history.replaceState(null, "", mendPath(url, key));
      // Reloading fetches the newer version and merges what was typed into it.
      if (isStale(visit.refusal)) location.reload();
      else this.showRefusal(visit.refusal);
    } else {
      this.leave(visit?.receipt);
    }
  }

  async sendDirectly(signed) {
    try {
      const receipt = await sendUnstored(this.me.email, signed, (id) => this.files.read(id));
      await this.draft.discard([]).catch(() => {});
      this.leave(receipt);
    } catch (error) {
      sendStatus.unstored = true;
      announce();
      if (error.status === 422) this.showRefusal(error);
      else refuse(tr("Not saved"), tr("This phone cannot store it. {reason}", { reason: error.message }), tr("Keep this page open, and save again."));
    }
  }

  showRefusal({ faults, message }) {
    const drafts = this.visit.drafts([]);
    if (faults.length) showInputErrors(faults.map((fault) => this.visit.place(fault, drafts)));
    else refuse(tr("Not saved yet"), message);
    if (this.mending) byId("refusal").append(actionButton(tr("Discard this entry"), () => this.discard(), "quiet small"));
  }

  async discard() {
    if (!confirm(tr("Erase this entry and its photos from this phone?"))) return;
    await this.draft.discard([]);
    await remove("queue", this.me.email, this.mending);
    this.done = true;
    location.replace(sitePath(this.site.id));
  }

  leave(receipt) {
    this.done = true;
    sendStatus.unstored = false;
    if (receipt) return location.replace(withQuery(sitePath(this.site.id), { saved: receipt.hash }));
    if (navigator.serviceWorker?.controller) return location.replace(withQuery("/phone", { site: this.site.id }));
    // With no service worker, no other page would open now.
    entryForm.hidden = byId("draft").hidden = true;
    return showText("kept", tr("Saved on this phone. The bar above shows when it has been sent."));
  }
}

// Fetches the entry being corrected or voided, if any. `state` is that of an earlier draft.
async function subjectOf(site, query, state) {
  const voiding = entryForm.dataset.kind === "void";
  const id = query.get(voiding ? "ref" : "corrects");
  if (!id && !voiding) return {};
  const found = await call(withQuery(`/api/v1${sitePath(site.id)}/entry`, { id: id ?? "", seen: state?.version ?? "" }));
  if (found.void) throw new Failure(tr("That entry is already void."));
  if (voiding) return { label: found.label, version: found.version, fixed: { ref: found.entry.id } };
  if (found.entry.kind !== entryForm.dataset.kind || byId("control-picker")) {
    throw new Failure(tr("Open this form from the entry's own page."));
  }
  const { label, entry: original, version, gauge, changed } = found;
  return { label, original, version, gauge, changed };
}

function showSubject({ label, original }) {
  if (!original) return showText("subject", label && tr("Voiding: {entry}", { entry: label }));
  document.querySelector("h1").textContent = tr("Correct an entry");
  saveButton.textContent = byId("signing") ? tr("Sign the correction") : tr("Save the correction");
  return showText("subject", tr("Correcting: {entry}. The earlier text stays in the log, struck through.", { entry: label }));
}

try {
  const form = await FieldForm.open();
  form.listen();
  start(form.me.email, { pause: 8000 });
} catch (error) {
  couldNotOpen(error);
  currentOwner().then((owner) => owner && start(owner));
}
byId("loading").hidden = true;
