// Many controls at once, picked from the catalogue.

import { Mistake, byId, collect } from "../dom.js";

export class Catalogue {
  constructor(context) {
    this.context = context;
    this.rows = [...document.querySelectorAll("[data-control]")].map((root) => {
      const [box, name, count] = root.querySelectorAll("input");
      return { root, practice: root.dataset.control, box, name, count };
    });
    byId("catalogue").addEventListener("change", () => this.reveal());
  }

  reveal() {
    for (const { root, box } of this.rows) root.querySelector(".naming").hidden = !box.checked;
  }

  state() {
    const said = ({ practice, box, name, count }) => [practice, [box.checked, name.value, count.value]];
    return Object.fromEntries(this.rows.map(said));
  }

  resume(state) {
    for (const { practice, box, name, count } of this.rows.filter((row) => state[row.practice])) {
      [box.checked, name.value, count.value] = state[practice];
    }
    this.reveal();
  }

  drafts({ entry }, mistakes) {
    const picked = this.rows.filter(({ box }) => box.checked);
    if (!picked.length) mistakes.push(new Mistake(byId("catalogue"), "Controls", "Choose at least one."));
    return collect(picked.map((row) => () => this.control(row, entry)), mistakes);
  }

  control({ root, practice, name, count }, shared) {
    const label = root.querySelector("strong").textContent;
    if (!name.value.trim()) throw new Mistake(root, label, "Give it a name.");
    if (!/^[1-9]\d*$/.test(count.value.trim())) throw new Mistake(root, label, "Say how many, like 1 or 30.");
    const own = { id: this.context.idFor(practice), practice, name: name.value.trim() };
    const several = Number(count.value) > 1 ? { count: Number(count.value) } : {};
    return { entry: { ...shared, ...own, ...several }, part: root, label };
  }
}
