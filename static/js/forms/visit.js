// What a form will send: its own entry, and those that are made along with it.

import { InputError, byId, collect, element } from "../dom.js";
import { idFrom, newId } from "../ids.js";
import { tr } from "../languages.js";
import { ControlPicker } from "./control_picker.js";
import { questionsAbout } from "./questions.js";
import { DayAndTimeField, fieldsOf, showWhatApplies } from "./fields.js";
import { mergeStates, withoutStamps } from "./merge.js";
import { PhotoPicker } from "./photos.js";
import { allListed, picksOf, resumePicks, showStored } from "./picks.js";
import { offerForChosenControl } from "./common_defects.js";
import { Progress } from "./progress.js";
import { showRainOwed } from "./rain_owed.js";
import { Checklist } from "./checklist.js";

const REVIEWS = ["fix_accepted", "fix_rejected"];
// The field of each kind that may have been picked from the checklist.
const PICKED_INTO = { defect: "note", sediment: "note", control_installed: "name" };

export class Visit {
  // `original` is the entry being corrected, at `version`, and `gauge` the reading that it added.
  // `fixed` holds fields that have no input.
  constructor(form, context, { original, version, gauge, fixed }) {
    Object.assign(this, { original, version, gauge, fixed, kind: form.dataset.kind, seed: newId() });
    // Ids last as long as the draft, so that nothing sent twice is ever logged twice.
    this.context = { ...context, idFor: (purpose) => (purpose === "entry" ? this.seed : idFrom(this.seed, purpose)) };
    this.context.brief = context.site.briefs[this.kind];
    if (!context.me.may_record.includes("city_visit")) form.querySelectorAll("[data-city-only]").forEach((root) => root.remove());
    // A correction keeps a field that its original filled in, whatever the rules now ask.
    const isAsked = ({ dataset: { field } }) => context.site.checklist.asks.includes(field) || original?.[field];
    for (const root of form.querySelectorAll("[data-by-rule]")) if (!isAsked(root)) root.remove();
    if (context.site.facility) {
      form.querySelector("[data-field=earth_worked]")?.remove();
      if (!original?.off_site) form.querySelector("[data-field=off_site]")?.remove();
      for (const part of document.querySelectorAll("#gauge, #intro")) part.hidden = true;
      document.querySelector("#practices > h2")?.replaceChildren("The facility");
    }
    if (!context.lots) form.querySelector("[data-field=lot]")?.remove();
    this.fields = fieldsOf(form, this.context);
    // `untimed` is false once a time has been added, so that a later correction can take it off again.
    if (typeof original?.untimed === "boolean") this.fields.set("at", new DayAndTimeField(this.fields.get("at").root, this.context, original.untimed));
    this.photosAre = form.dataset.photosAre;
    const photos = form.querySelector("[data-photos=entry]");
    this.picker = photos && new PhotoPicker(photos, this.context);
    if (byId("signer")) byId("signer").textContent = context.me.name;
    if (byId("check")) this.list = new (context.lots?.Checklist ?? Checklist)(this.context, this.fields, { original, gauge });
    if (byId("control-picker")) this.list = new ControlPicker(this.context);
    if (original) this.restore({ ...original, gauge_inches: gauge?.entry.inches, gauge_start: gauge?.entry.start });
    else this.offer(context);
    if (this.kind === "defect") this.offerDefects = offerForChosenControl(this.fields, this.context);
    this.offerLots = context.lots?.offer(this.fields, this.context, this.kind);
    this.adapt();
    if (byId("progress")) this.progress = new Progress(this.list, this.fields, { checksAreRequired: this.kind === "inspection" });
    if (original) form.querySelectorAll("details").forEach((details) => (details.open = true));
    form.addEventListener("input", ({ target }) => target.inputMode === "decimal" && this.adapt());
    form.addEventListener("change", () => {
      this.adapt();
      this.progress?.show();
    });
    if (original) this.opened = this.inputs();
    else showBrief(this.context.brief);
  }

  adapt() {
    showWhatApplies(this.fields);
    this.list?.adapt?.();
    this.offerDefects?.();
    this.offerLots?.();
    showRainOwed(this.fields, this.context, this.kind);
    if (byId("statement")) byId("statement").textContent = this.statement();
    // An emailed notice counts from when it is sent, so it has no time to choose.
    if (!this.fields.has("send") || this.original) return;
    const [at, emailed] = [this.fields.get("at"), Boolean(this.fields.get("send").read())];
    if (emailed && at.input.value !== at.shown) at.fill("now");
    at.input.disabled = emailed;
  }

  statement() {
    const { certification } = this.context.site.checklist;
    return this.fields.get("from_paper")?.read() ? certification.paper : (certification[this.kind] ?? certification.inspection);
  }

  // The city judges a fix by its photo.
  needsPhoto() {
    const field = this.fields.get("ref");
    const fixesFinding = ["repair", "cleanup"].includes(this.kind) && field.options().some(({ id, city }) => city && field.state().includes(id));
    return !this.original && (this.photosAre === "required" || fixesFinding);
  }

  offer({ me, site, clock, query }) {
    const dayAgo = clock.instant(Date.parse(clock.now()) - 86_400_000);
    const offers = { now: "now", name: me.name, gauge_emptied: site.offers.rain_unknown_since ?? dayAgo, ...site.offers };
    for (const field of this.fields.values()) {
      const value = query.get(field.name) ?? offers[field.root.dataset.offer];
      if (value) field.fill(value);
    }
    // A corrective action starts from what its repair said, so that nobody types it twice.
    const done = this.kind === "corrective_action" && site.lists.repaired.find(({ id }) => id === query.get("ref"))?.done;
    if (done) this.fields.get("note").fill(done);
    if (this.fields.has("send")) {
      this.fields.get("send").fill(me.has_city);
      this.fields.get("send").root.hidden = !me.has_city;
    }
  }

  restore(original) {
    for (const field of this.fields.values()) {
      const value = original[field.name] ?? null;
      // Correcting one thing must not force anyone to invent what was never recorded.
      if (value === null) field.required = false;
      else field.fill((field.was = value));
    }
    const picked = this.fields.get(PICKED_INTO[this.kind]);
    if (picked?.was) showStored(picked.input, picked.was, allListed(this.context.site.checklist, picked.was));
    this.picker?.resume(original.photos?.map((digest) => ({ digest, caption: original.captions?.[digest] ?? "" })));
  }

  inputs() {
    const fields = Object.fromEntries([...this.fields].map(([name, field]) => [name, field.state()]));
    return { fields, photos: this.picker?.state(), list: this.list?.state() };
  }

  state() {
    const picks = Object.fromEntries([...this.fields].map(([name, { input }]) => [name, picksOf(input)]).filter(([, made]) => made));
    return { seed: this.seed, ...this.inputs(), picks, version: this.version, gaugeVersion: this.gauge?.version, opened: this.opened };
  }

  // Whether a state was typed over an earlier version of the entry that is being corrected.
  isOutdated(state) {
    return Boolean(this.original) && (state.version !== this.version || state.gaugeVersion !== this.gauge?.version);
  }

  resume(state, alreadySigned) {
    const { seed, fields, photos, list } = this.isOutdated(state) ? mergeStates(state, this.opened) : state;
    this.seed = seed;
    // The draft's time fields record when it was begun, so the next merge needs the draft's own base.
    if (!this.isOutdated(state)) this.opened = state.opened;
    for (const [name, kept] of Object.entries(fields)) this.fields.get(name)?.resume(kept);
    for (const [name, { input }] of this.fields) resumePicks(input, state.picks?.[name]);
    this.picker?.resume(photos);
    if (list) this.list?.resume(list, alreadySigned);
    this.adapt();
  }

  // Returns questions about unlikely values. A correction is asked only about what it changes.
  questions(drafts) {
    const typed = [...this.fields.values()].map((field) => [field, field.value()]);
    const changed = typed.filter(([field, value]) => value !== undefined && value !== field.was);
    const entries = drafts.map(({ entry }) => entry);
    return [...changed.map(([field, value]) => field.question?.(value)), ...(this.list?.questions?.() ?? []), ...questionsAbout(entries, this.context)].filter(Boolean);
  }

  tick() {
    for (const field of this.fields.values()) field.tick?.();
    this.progress?.show();
  }

  // Freezes the times, because the server would treat a retry with a later time as a conflict.
  stopClock() {
    for (const field of this.fields.values()) field.running = false;
  }

  // Each draft is {entry}, with the `picker` of its photos and the `part` of the page it came from.
  drafts(errors) {
    const fields = [...this.fields.values()];
    const values = collect(fields.map((field) => () => field.value()), errors);
    const { cleans, ...typed } = Object.fromEntries(fields.map(({ name }, index) => [name, values[index]]));
    const id = this.context.idFor("entry");
    const untimed = this.fields.get("at")?.isUntimed?.();
    const entry = { ...this.carriedOver(), ...typed, ...this.fixed, untimed, id, kind: this.kind, based_on: this.basedOn(typed.ref) };
    if (byId("statement")) entry.certification = this.statement();
    const main = { entry, picker: this.picker };
    if (this.needsPhoto() && !this.picker.photos.length) errors.push(new InputError(this.picker.root, tr("Photos"), tr("Add a photo.")));
    if (this.list) return this.list.drafts(main, errors);
    const cleanup = (ref) => ({ id: this.context.idFor(`fix ${ref}`), kind: "cleanup", at: entry.at, untimed, ref });
    return [main, ...(cleans ?? []).map((ref) => ({ entry: cleanup(ref) }))];
  }

  // A correction replaces every field, so those with no input go along unchanged.
  carriedOver() {
    if (!this.original) return {};
    return { ...withoutStamps(this.original), photos: undefined, captions: undefined, corrects: this.original.id };
  }

  // Returns the version that the form was opened on, so that the server can refuse a stale one.
  basedOn(ref) {
    if (this.version || !REVIEWS.includes(this.kind)) return this.version;
    return this.fields.get("ref").options().find(({ id }) => id === ref)?.version ?? undefined;
  }

  // Attaches one of the server's field errors to its input.
  place(fault, drafts) {
    const draft = drafts.find((one) => one?.entry.id === fault.entry);
    if (draft?.part) return new InputError(draft.part, draft.label, fault.message);
    const [name] = fault.field.split(/[.[]/);
    const field = this.fields.get((draft?.prefix ?? "") + name) ?? this.fields.get(name);
    return field ? field.error(fault.message) : new InputError(null, ["based_on", "ref"].includes(name) ? "" : name, fault.message);
  }
}

function showBrief(brief) {
  if (!brief) return;
  byId("brief").hidden = false;
  byId("brief").querySelector("h2").textContent = brief.title;
  byId("brief").querySelector("ul").append(...brief.lines.map((line) => element("li", { className: "typed" }, line)));
}
