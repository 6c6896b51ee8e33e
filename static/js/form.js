// Starts a field form: fills the shell from the bundle, and sends what is entered to the API.

import { Failure, call, sendEntries, sitePath, tokenFor } from "./api.js";
import { SiteClock } from "./clock.js";
import { Mistake } from "./dom.js";
import { clearRefusal, refuse, showFailure, showMistakes } from "./refusal.js";
import { Visit } from "./visit.js";

const form = document.getElementById("entry");
const button = form.querySelector(".thumb button");
const query = new URLSearchParams(location.search);
let unsaved = false;

async function load() {
  if (!query.get("site")) throw new Failure("Open this form from a site's page.");
  const bundle = await call(`/bundle?${new URLSearchParams({ site: query.get("site") })}`);
  const [site] = bundle.sites;
  const context = {
    site,
    query,
    userId: bundle.user_id,
    userName: bundle.user_name,
    clock: new SiteClock(site.timezone, bundle.now),
    photoLimit: Number(form.dataset.photoLimit),
  };
  showSite(site);
  return { context, visit: new Visit(form, context, await subjectOf(site)) };
}

function showSite(site) {
  Object.assign(document.getElementById("site-link"), { href: sitePath(site.id), textContent: site.name });
  const orders = site.lists.orders.filter((order) => order.open);
  document.getElementById("order").hidden = !orders.length;
  document.querySelector("#order p span").textContent = orders.map((o) => `${o.detail}.`).join(" ");
}

// The entry that is being corrected or voided, if any.
async function subjectOf(site) {
  const voiding = form.dataset.kind === "void";
  const id = query.get(voiding ? "ref" : "corrects");
  if (!id && !voiding) return {};
  const found = await call(`${sitePath(site.id)}/entry?${new URLSearchParams({ id: id ?? "" })}`);
  if (found.void) throw new Failure("That entry is already void.");
  if (!voiding && found.entry.kind !== form.dataset.kind) {
    throw new Failure("Open this form from the entry's own page.");
  }
  const textContent = voiding
    ? `Voiding: ${found.label}`
    : `Correcting: ${found.label}. The earlier text stays in the log, struck through.`;
  Object.assign(document.getElementById("subject"), { textContent, hidden: false });
  if (voiding) return { fixed: { ref: found.entry.id } };
  document.querySelector("h1").textContent = "Correct an entry";
  button.textContent = "Save the correction";
  return { original: found.entry };
}

// Photos go first, so that an entry never names one that failed to arrive.
async function send(drafts, { site, userId }) {
  const csrf = await tokenFor(userId);
  const total = drafts.flatMap(({ picker }) => picker?.unsent() ?? []).length;
  let count = 0;
  const announce = () => (button.textContent = `Sending photo ${++count} of ${total}…`);
  for (const { entry, picker } of drafts) {
    const photos = await picker?.send(csrf, announce);
    Object.assign(entry, photos?.length ? { photos } : {}, { device_time: new Date().toISOString() });
  }
  button.textContent = "Saving…";
  return sendEntries(site.id, drafts.map(({ entry }) => entry), csrf);
}

async function save(visit, context) {
  clearRefusal(form);
  const mistakes = [];
  const drafts = visit.drafts(mistakes);
  if (mistakes.length) return showMistakes(mistakes);
  const label = button.textContent;
  visit.stopClock();
  button.disabled = true;
  try {
    const [stamp] = await send(drafts, context);
    unsaved = false;
    location.replace(`${sitePath(context.site.id)}?saved=${stamp.hash}`);
  } catch (error) {
    Object.assign(button, { disabled: false, textContent: label });
    if (error instanceof Mistake) showMistakes([error]);
    else if (error.faults?.length) showMistakes(error.faults.map((f) => visit.place(f, drafts)));
    else showFailure(error, sitePath(context.site.id));
  }
}

try {
  const { context, visit } = await load();
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!button.disabled) save(visit, context);
  });
  // A phone keyboard's "Go" key must not sign a record, or issue an order.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("input:not([type=file])")) event.preventDefault();
  });
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  setInterval(() => form.querySelector("[type=datetime-local]:focus") || visit.tick(), 10_000);
  form.hidden = false;
} catch (error) {
  refuse("This form could not be opened", error.message);
}
document.getElementById("loading").hidden = true;
