// Keeps a form on the phone at every change, since the camera may close the tab at any moment.

import { newId } from "../ids.js";
import { drop, lookUp, store, transact } from "../phone/storage.js";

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
    Object.assign(this, { owner, files, about, seen: new Set() });
  }

  // One draft for each form of each site and subject.
  get key() {
    const query = new URLSearchParams(location.search);
    query.sort();
    return `${location.pathname}?${query}`;
  }

  async find() {
    const found = await lookUp("drafts", this.owner, this.key).catch(() => undefined);
    if (found) this.seen.add(found.revision);
    return found;
  }

  // Resolves to whether the draft was stored. If another tab has changed it, this tab reloads instead.
  async save(state, at) {
    const { key, owner, seen } = this;
    const draft = { ...this.about, key, url: key, at, state, files: [...this.files.ids], revision: newId() };
    seen.add(draft.revision);
    const write = (of) => {
      const reading = of("drafts").get([owner, key]);
      reading.onsuccess = () => {
        if (reading.result && !seen.has(reading.result.revision)) {
          history.replaceState({ changedElsewhere: true }, "");
          location.reload();
        } else of("drafts").put(draft, [owner, key]);
      };
    };
    return transact("readwrite", write).then(() => this.files.inMemory.size === 0, () => false);
  }

  async discard(keepFiles) {
    await drop("drafts", this.owner, [this.key]);
    await drop("files", this.owner, this.files.ids.filter((id) => !keepFiles.includes(id)));
  }
}
