// Signed visits that the server does not have whole yet.
//
// A visit is {key, siteId, siteName, timezone, title, signedAt, entries, photos, files}, with `state` and `url`
// if a form can mend it, and in time a `receipt` or a `refusal`. Each photo is {digest, file, name},
// and in time `sent` or a `refusal`. To change these shapes, add a migration in storage.js.

import { serverNow } from "../clock.js";
import { newId } from "../ids.js";
import { rememberMe } from "./owner.js";
import { amend, listAll, lookUp, transact } from "./storage.js";

const otherTabs = new BroadcastChannel("inspector");
const watchers = [];
// Updates that could not be stored. Sending must go on when storage is full, since that frees it.
const unwritten = new Map();
otherTabs.onmessage = () => watchers.forEach((watcher) => watcher());

export function watch(watcher) {
  watchers.push(watcher);
  watcher();
}

// Calls back when an entry reaches the server after `since`, and when any photo has.
export function watchArrivals(owner, since, callback) {
  const known = new Set();
  watch(async () => {
    const arrived = (await queued(owner)).flatMap(({ key, receipt, photos }) => [
      ...(receipt && Date.parse(receipt.received) >= since ? [key] : []),
      ...photos.filter(({ sent }) => sent).map(({ file }) => file),
    ]);
    const hasNew = arrived.some((id) => !known.has(id));
    arrived.forEach((id) => known.add(id));
    if (hasNew) callback();
  });
}

export function announce() {
  otherTabs.onmessage();
  otherTabs.postMessage("");
}

export const isFullySent = (visit) => Boolean(visit.receipt) && visit.photos.every(({ sent }) => sent);
export const isRefused = (visit) => Boolean(visit.refusal) || visit.photos.some(({ refusal }) => refusal);
export const readDrafts = (owner) => listAll("drafts", owner);
// Treats a storage failure as an empty queue. Use `readQueue` for anything shown to the user.
export const queued = (owner) => readQueue(owner).catch(() => []);

export async function readQueue(owner) {
  const visits = (await listAll("queue", owner)).map((visit) => unwritten.get(visit.key) ?? visit);
  return visits.sort((a, b) => a.order - b.order);
}

// Queues a visit and deletes its drafts in one transaction.
export async function enqueue(me, visit, draftKeys = []) {
  const order = visit.order ?? ((await queued(me.email)).at(-1)?.order ?? 0) + 1;
  await transact("readwrite", (of) => {
    of("queue").put({ ...visit, order }, [me.email, visit.key]);
    draftKeys.forEach((key) => of("drafts").delete([me.email, key]));
  });
  unwritten.delete(visit.key);
  rememberMe(Object.assign(me, { latest: Math.max(me.latest, visit.signedAt) }));
  navigator.storage?.persist?.().catch(() => {});
  announce();
}

// Queues an entry that has no form.
export function enqueueOne(me, site, title, fields) {
  const signedAt = serverNow(me);
  const times = { at: new Date(signedAt).toISOString(), device_time: new Date().toISOString() };
  const entries = [{ id: newId(), ...times, ...fields }];
  return enqueue(me, { key: newId(), siteId: site.id, siteName: site.name, timezone: site.timezone, title, signedAt, entries, photos: [], files: [] });
}

export async function update(owner, key, change) {
  const changed = (stored) => {
    const visit = unwritten.get(key) ?? stored;
    return { ...visit, ...change(visit) };
  };
  try {
    await amend("queue", owner, key, changed);
    unwritten.delete(key);
  } catch {
    const stored = await lookUp("queue", owner, key);
    if (stored) unwritten.set(key, changed(stored));
  }
  announce();
}

export async function remove(store, owner, item, { keepFiles = false } = {}) {
  await transact("readwrite", (of) => {
    of(store).delete([owner, item.key]);
    if (!keepFiles) item.files.forEach((id) => of("files").delete([owner, id]));
  });
  announce();
}

// Turns entries whose ids the server already has, with other content, into corrections.
export function asCorrections(entries, { faults }) {
  const clashes = ({ id }) => faults.some((fault) => fault.entry === id);
  return entries.map((entry) => (clashes(entry) ? { ...entry, id: newId(), corrects: entry.id, based_on: entry.id } : entry));
}

export function turnIntoCorrections(owner, key) {
  return update(owner, key, ({ entries, refusal }) => ({ refusal: null, state: null, entries: asCorrections(entries, refusal) }));
}
