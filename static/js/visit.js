// What a form will send: its own entry, and for an inspection the entries made during it.

import { newId } from "./api.js";
import { Checklist } from "./checks.js";
import { Mistake, collect } from "./dom.js";
import { fieldsOf, showWhatApplies } from "./fields.js";
import { PhotoPicker } from "./photos.js";

const SERVER_SET = ["author", "received", "hash", "device_time", "photos"];
const GAUGE_FIELDS = { inches: "gauge_inches", start: "gauge_start" };

export class Visit {
  // `original` is the entry being corrected. `fixed` holds fields that have no input.
  constructor(form, context, { original, fixed }) {
    Object.assign(this, { original, fixed, kind: form.dataset.kind, id: newId(), gaugeId: newId() });
    this.fields = fieldsOf(form, context);
    const photos = form.querySelector("[data-photos=entry]");
    this.picker = photos && new PhotoPicker(photos, context);
    this.checklist = this.kind === "inspection" ? new Checklist(context, original) : null;
    if (original) this.restore(original);
    else this.offer({ now: "now", name: context.userName, ...context.site.offers }, context.query);
    showWhatApplies(this.fields);
    form.addEventListener("change", () => showWhatApplies(this.fields));
  }

  offer(offers, query) {
    for (const field of this.fields.values()) {
      const value = query.get(field.name) ?? offers[field.root.dataset.offer];
      if (value) field.fill(value);
    }
  }

  restore(original) {
    for (const field of this.fields.values()) {
      const value = original[field.name] ?? null;
      // Correcting one thing must not force anyone to invent what was never recorded.
      if (value === null) field.required = false;
      else field.fill(value);
    }
    original.photos?.forEach((digest) => this.picker.keep(digest));
    if (this.checklist) document.getElementById("gauge").hidden = true;
  }

  tick() {
    for (const field of this.fields.values()) field.tick?.();
  }

  // A retry must say what the first try said, or the server would take it for a change.
  stopClock() {
    for (const field of this.fields.values()) field.running = false;
  }

  drafts(mistakes) {
    const fields = [...this.fields.values()];
    const values = collect(fields.map((field) => () => field.value()), mistakes);
    const typed = Object.fromEntries(fields.map(({ name }, index) => [name, values[index]]));
    const { gauge_inches: inches, gauge_start: start, ...own } = typed;
    const entry = { ...this.carriedOver(), ...own, ...this.fixed, id: this.id, kind: this.kind };
    const main = { entry, picker: this.picker };
    if (!this.checklist) return [main];

    const during = { at: entry.at, visit: this.original?.id ?? this.id };
    const { checks, drafts } = this.checklist.answers(during, mistakes);
    entry.checks = checks;
    return [main, ...drafts, ...this.gauge(inches, start, during, mistakes)];
  }

  // A correction replaces every field, so those with no input go along unchanged.
  carriedOver() {
    if (!this.original) return {};
    const kept = Object.entries(this.original).filter(([name]) => !SERVER_SET.includes(name));
    return { ...Object.fromEntries(kept), corrects: this.original.id };
  }

  gauge(inches, start, during, mistakes) {
    if (inches === undefined) return [];
    if (!start) mistakes.push(this.fields.get("gauge_start").mistake("A reading needs this."));
    return [{ entry: { id: this.gaugeId, kind: "gauge", inches, start, ...during } }];
  }

  // Puts one of the server's faults beside the input that it is about.
  place(fault, drafts) {
    const draft = drafts.find(({ entry }) => entry.id === fault.entry);
    if (draft?.part) return new Mistake(draft.part, draft.label, fault.message);
    const name = fault.field.split(/[.[]/)[0];
    const field = this.fields.get((fault.entry === this.gaugeId && GAUGE_FIELDS[name]) || name);
    return field ? field.mistake(fault.message) : new Mistake(null, name, fault.message);
  }
}
