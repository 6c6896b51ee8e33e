// Keeps a form on the phone at every change, since the camera may close the tab at any moment.

import { newId } from "../ids.js";
import { drop, lookUp, store } from "../phone/storage.js";

// A form's photos: in IndexedDB, or in memory where that fails.
export class DraftFiles {
  constructor(owner) {
    Object.assign(this, { owner, ids: [], inMemory: new Map(), busy: Promise.resolve() });
  }

  meanwhile(work) {
    this.busy = this.busy.then(work);
  }

  async keep(bytes) {
    const id = newId();
    this.ids.push(id);
    // An ArrayBuffer, not the File: Safari reads a stored File back as empty.
    await store("files", this.owner, id, bytes).catch(() => this.inMemory.set(id, bytes));
    return id;
  }

  async read(id) {
    return this.inMemory.get(id) ?? lookUp("files", this.owner, id);
  }
}

export class Draft {
  // `about` says what it is a draft of, for the list of unsent work.
  constructor(owner, files, about) {
    Object.assign(this, { owner, files, about, writing: Promise.resolve() });
  }

  // One draft for each form of each site and subject, whatever else the address holds.
  get key() {
    const query = new URLSearchParams(location.search);
    return JSON.stringify([location.pathname, ...["site", "ref", "corrects", "mend"].map((n) => query.get(n))]);
  }

  find() {
    return lookUp("drafts", this.owner, this.key).catch(() => undefined);
  }

  // Resolves to whether it is safely on the phone.
  save(state, at) {
    const draft = { ...this.about, key: this.key, url: location.pathname + location.search, at };
    this.writing = store("drafts", this.owner, this.key, { ...draft, state, files: this.files.ids }).then(
      () => this.files.inMemory.size === 0,
      () => false,
    );
    return this.writing;
  }

  async discard(keepFiles) {
    await drop("drafts", this.owner, [this.key]);
    await drop("files", this.owner, this.files.ids.filter((id) => !keepFiles.includes(id)));
  }
}
