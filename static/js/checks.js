// The inspection's checklist. Nothing on it is ever answered in advance.

import { newId } from "./api.js";
import { Mistake, choice, collect, element } from "./dom.js";
import { PhotoPicker } from "./photos.js";

const CLOSED_BY = { defect: "repair", sediment: "cleanup" };

class Check {
  // `about` is {ref} for a control or {practice}. `known` is what is already open there.
  constructor(place, { about, name, detail, opens, known }, context) {
    this.root = document.getElementById("check").content.firstElementChild.cloneNode(true);
    Object.assign(this, { about, name, opens, known, findingId: newId(), fixId: newId() });
    this.part("name").textContent = name;
    this.part("detail").textContent = detail ?? "";
    for (const radio of this.root.querySelectorAll("[type=radio]")) radio.name += this.findingId;
    this.part("cause").hidden = opens !== "sediment";
    this.found = new PhotoPicker(this.root.querySelector("[data-photos=found]"), context);
    this.after = new PhotoPicker(this.root.querySelector("[data-photos=after]"), context);
    this.showKnown();
    this.root.addEventListener("change", () => this.reveal());
    place.append(this.root);
  }

  part(name) {
    return this.root.querySelector(`[data-part=${name}]`);
  }

  result() {
    return this.root.querySelector(".results :checked")?.value;
  }

  showKnown() {
    this.part("known").hidden = this.part("same").hidden = !this.known.length;
    this.part("known").textContent = `Already open: ${this.known.map((k) => k.label).join("; ")}`;
    this.mended = this.known.map(({ id, label }) => {
      const box = choice("checkbox", "mended", id, `Record as put right: ${label}`);
      this.part("mended").firstChild.append(box);
      return { input: box.firstChild, id: newId() };
    });
  }

  restore(check) {
    this.earlier = check;
    this.root.querySelector(`.results [value=${check.result}]`).checked = true;
  }

  // A correction that keeps "needs repair" keeps its defect, which is corrected on its own.
  isNewFinding() {
    return this.result() === "needs_repair" && this.earlier?.result !== "needs_repair";
  }

  reveal() {
    this.part("finding").hidden = !this.isNewFinding();
    this.part("after").hidden = !this.part("fixed").checked;
    this.part("mended").hidden = !this.known.length || [undefined, "needs_repair"].includes(this.result());
    this.root.querySelector(".error").hidden = true;
  }

  // Returns the check, and the drafts of the entries that go with it.
  answer(visit) {
    const result = this.result();
    if (!result) throw new Mistake(this.root, this.name, "Choose OK, needs repair or N/A.");
    const check = { ...this.about, result };
    if (this.isNewFinding()) return this.finding(check, visit);
    if (result === "needs_repair") return { check: this.earlier, drafts: [] };
    const ticked = this.mended.filter(({ input }) => input.checked);
    return { check, drafts: ticked.map(({ id, input }) => this.fix(id, input.value, visit)) };
  }

  finding(check, visit) {
    const note = this.part("note").value.trim();
    const isNew = note || this.found.photos.length || !this.known.length;
    const drafts = isNew ? [this.describe(note, visit)] : [];
    const finding = isNew ? this.findingId : this.known.at(-1).id;
    if (this.part("fixed").checked) {
      drafts.push({ ...this.fix(this.fixId, finding, visit), picker: this.after });
    }
    return { check: { ...check, finding }, drafts };
  }

  describe(note, visit) {
    if (!note) throw new Mistake(this.root, this.name, "Say what is wrong.");
    const cause = this.part("cause").querySelector(":checked")?.value;
    if (this.opens === "sediment" && !cause) {
      throw new Mistake(this.root, this.name, "Choose the cause.");
    }
    const particulars = this.opens === "sediment" ? { cause } : this.about;
    const entry = { id: this.findingId, kind: this.opens, note, ...particulars, ...visit };
    return { entry, picker: this.found, part: this.root, label: this.name };
  }

  fix(id, ref, visit) {
    const entry = { id, kind: CLOSED_BY[this.opens], ref, ...visit };
    return { entry, part: this.root, label: this.name };
  }
}

export class Checklist {
  // A correction lists the checks that the original made, not today's controls.
  constructor(context, original) {
    this.context = context;
    this.correcting = Boolean(original);
    this.practices = new Map(
      [...document.querySelectorAll("[data-practice]")].map((p) => [p.dataset.practice, p.dataset]),
    );
    const controls = context.site.lists.controls.filter((control) => control.open);
    const wanted = original
      ? (original.checks ?? [])
      : [...controls.map(({ id }) => ({ ref: id })), ...[...this.practices.keys()].map((practice) => ({ practice }))];
    this.checks = wanted.map((check) => this.add(check));
    document.getElementById("no-controls").hidden = this.correcting || controls.length > 0;
    if (!wanted.length) {
      document.getElementById("practices").append(element("p", {}, "This inspection made no checks."));
    }
  }

  add(wanted) {
    const { lists } = this.context.site;
    const { ref, practice } = wanted;
    const control = lists.controls.find(({ id }) => id === ref);
    const listed = this.practices.get(practice);
    const opens = listed?.opens ?? "defect";
    const here = opens === "sediment" ? lists.sediment : lists.defects.filter((d) => d.item === (ref ?? practice));
    const item = {
      about: ref ? { ref } : { practice },
      name: control?.label ?? listed?.name ?? ref ?? practice,
      detail: control?.detail ?? listed?.detail,
      opens,
      known: this.correcting ? [] : here.filter((finding) => finding.open),
    };
    const check = new Check(document.getElementById(ref ? "controls" : "practices"), item, this.context);
    if (wanted.result) check.restore(wanted);
    return check;
  }

  answers(visit, mistakes) {
    const given = collect(this.checks.map((check) => () => check.answer(visit)), mistakes).filter(Boolean);
    return { checks: given.map(({ check }) => check), drafts: given.flatMap(({ drafts }) => drafts) };
  }
}
