// What a form will send: its own entry, and those that are made along with it.

import { Mistake, byId, collect, element } from "../dom.js";
import { idFrom, newId } from "../ids.js";
import { Catalogue } from "./catalogue.js";
import { fieldsOf, showWhatApplies } from "./fields.js";
import { PhotoPicker } from "./photos.js";
import { Round } from "./round.js";

const NOT_CARRIED_OVER = ["author", "received", "hash", "side", "heading", "device_time", "photos", "captions"];

export class Visit {
  // `original` is the entry being corrected. `fixed` holds fields that have no input.
  constructor(form, context, { original, fixed }) {
    Object.assign(this, { original, fixed, kind: form.dataset.kind, seed: newId() });
    // Ids last as long as the draft, so that nothing sent twice is ever logged twice.
    this.context = { ...context, idFor: (purpose) => (purpose === "entry" ? this.seed : idFrom(this.seed, purpose)) };
    this.context.brief = context.site.briefs?.[this.kind];
    if (!context.me.may_record.includes("city_visit")) form.querySelectorAll("[data-city-only]").forEach((root) => root.remove());
    this.fields = fieldsOf(form, this.context);
    this.photosAre = form.dataset.photosAre;
    const photos = form.querySelector("[data-photos=entry]");
    this.picker = photos && new PhotoPicker(photos, this.context);
    if (byId("signing")) this.list = new Round(this.context, this.fields, original);
    if (byId("catalogue")) this.list = new Catalogue(this.context);
    if (original) this.restore(original);
    else this.offer(context);
    showWhatApplies(this.fields);
    form.addEventListener("change", () => showWhatApplies(this.fields));
    if (!original) showBrief(this.context.brief);
  }

  // The city judges a fix by its photo.
  needsPhoto() {
    const field = this.fields.get("ref");
    const fixesFinding = ["repair", "cleanup"].includes(this.kind) && field.options().some(({ id, city }) => city && field.state().includes(id));
    return !this.original && (this.photosAre === "required" || fixesFinding);
  }

  offer({ me, site, clock, query }) {
    const dayAgo = clock.instant(Date.parse(clock.now()) - 86_400_000);
    const offers = { now: "now", name: me.name, gauge_emptied: dayAgo, ...site.offers };
    for (const field of this.fields.values()) {
      const value = query.get(field.name) ?? offers[field.root.dataset.offer];
      if (value) field.fill(value);
    }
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
      else field.fill(value);
    }
    this.picker?.resume(original.photos?.map((digest) => ({ digest, caption: original.captions?.[digest] ?? "" })));
    this.list?.statement();
  }

  state() {
    const fields = Object.fromEntries([...this.fields].map(([name, field]) => [name, field.state()]));
    return { seed: this.seed, fields, photos: this.picker?.state(), list: this.list?.state() };
  }

  resume({ seed, fields, photos, list }, alreadySigned) {
    this.seed = seed;
    for (const [name, state] of Object.entries(fields)) this.fields.get(name)?.resume(state);
    this.picker?.resume(photos);
    if (list) this.list?.resume(list, alreadySigned);
    showWhatApplies(this.fields);
  }

  tick() {
    for (const field of this.fields.values()) field.tick?.();
  }

  // A retry must say what the first try said, or the server would take it for a change.
  stopClock() {
    for (const field of this.fields.values()) field.running = false;
  }

  // Each draft is {entry}, with the `picker` of its photos and the `part` of the page it came from.
  drafts(mistakes) {
    const fields = [...this.fields.values()];
    const values = collect(fields.map((field) => () => field.value()), mistakes);
    const { cleans, ...typed } = Object.fromEntries(fields.map(({ name }, index) => [name, values[index]]));
    const id = this.context.idFor("entry");
    const entry = { ...this.carriedOver(), ...typed, ...this.fixed, id, kind: this.kind };
    const main = { entry, picker: this.picker };
    if (this.needsPhoto() && !this.picker.photos.length) mistakes.push(new Mistake(this.picker.root, "Photos", "Add a photo."));
    if (this.list) return this.list.drafts(main, mistakes);
    const cleanup = (ref) => ({ id: this.context.idFor(`fix ${ref}`), kind: "cleanup", at: entry.at, ref });
    return [main, ...(cleans ?? []).map((ref) => ({ entry: cleanup(ref) }))];
  }

  // A correction replaces every field, so those with no input go along unchanged.
  carriedOver() {
    if (!this.original) return {};
    const kept = Object.entries(this.original).filter(([name]) => !NOT_CARRIED_OVER.includes(name));
    return { ...Object.fromEntries(kept), corrects: this.original.id };
  }

  // Puts one of the server's faults beside the input that it is about.
  place(fault, drafts) {
    const draft = drafts.find((one) => one?.entry.id === fault.entry);
    if (draft?.part) return new Mistake(draft.part, draft.label, fault.message);
    const [name] = fault.field.split(/[.[]/);
    const field = this.fields.get((draft?.prefix ?? "") + name) ?? this.fields.get(name);
    return field ? field.mistake(fault.message) : new Mistake(null, name, fault.message);
  }
}

function showBrief(brief) {
  if (!brief) return;
  byId("brief").hidden = false;
  byId("brief").querySelector("h2").textContent = brief.title;
  byId("brief").querySelector("ul").append(...brief.lines.map((line) => element("li", { className: "typed" }, line)));
}
