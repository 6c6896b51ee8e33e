// Sends the queue: every visit's text first, then photos one at a time.

import { Failure, photoPath, sendEntries, sendPhoto, tokenFor } from "../api.js";
import { announce, isWhole, queued, update } from "./queue.js";
import { drop, lookUp } from "./storage.js";

const LONGEST_PAUSE = 30_000;

// `trouble` is why nothing is getting through. `photo` is the upload under way.
export const link = { trouble: null, photo: null };
let textTurn = Promise.resolve();
let photosTurn = null;
let pause = 0;
let retry;

const refusalOf = ({ status, message, faults }) => ({ status, message, faults });

async function sendEachText(owner, evenRefused) {
  const waiting = (await queued(owner)).filter(({ receipt }) => !receipt);
  if (!waiting.some(({ refusal }) => evenRefused || !refusal)) return;
  const csrf = await tokenFor(owner);
  // What follows a visit may have been refused only for want of it.
  const moved = new Set();
  for (const visit of waiting) {
    if (visit.refusal && !evenRefused && !moved.has(visit.siteId)) continue;
    try {
      const [receipt] = await sendEntries(visit.siteId, visit.entries, csrf);
      await update(owner, visit.key, () => ({ receipt, refusal: null }));
      moved.add(visit.siteId);
    } catch (error) {
      if (error.isRefusal) await update(owner, visit.key, () => ({ refusal: refusalOf(error) }));
      else throw error;
    }
  }
}

async function nextPhoto(owner) {
  for (const visit of (await queued(owner)).filter(({ receipt }) => receipt)) {
    const photo = visit.photos.find(({ sent, refusal }) => !sent && !refusal);
    if (photo) return { visit, photo };
  }
  return null;
}

async function sendEachPhoto(owner) {
  let csrf;
  for (let next; (next = await nextPhoto(owner)); ) {
    csrf ??= await tokenFor(owner);
    const { visit, photo } = next;
    const outcome = await upload(owner, visit, photo, csrf).then(
      () => ({ sent: true }),
      (error) => (error.isRefusal ? { refusal: refusalOf(error) } : Promise.reject(error)),
    );
    const mark = (one) => (one.digest === photo.digest ? { ...one, ...outcome } : one);
    await update(owner, visit.key, ({ photos }) => ({ photos: photos.map(mark) }));
  }
  for (const visit of (await queued(owner)).filter((one) => isWhole(one) && one.files.length)) {
    await drop("files", owner, visit.files);
    await update(owner, visit.key, () => ({ files: [], state: null }));
  }
}

async function upload(owner, visit, { digest, file }, csrf) {
  const bytes = await lookUp("files", owner, file);
  if (!bytes) return confirmArrival(visit.siteId, digest);
  const show = (share) => {
    link.photo = { key: visit.key, share };
    announce();
  };
  show(0);
  return sendPhoto(visit.siteId, digest, bytes, csrf, show).finally(() => (link.photo = null));
}

// The same draft, signed in two tabs, has had its files sent and cleared by the first.
async function confirmArrival(siteId, digest) {
  const reply = await fetch(photoPath(siteId, digest), { method: "HEAD" }).catch(() => null);
  if (reply?.status === 404) throw new Failure("The browser has erased this photo.", { status: 404 });
  if (!reply?.headers.get("Content-Type")?.startsWith("image/")) throw new Failure("The server cannot be reached.");
}

// Resolves when the text has had its try. Photos go on from there, and failures try again later.
export function sendAll(owner, { evenRefused = false } = {}) {
  clearTimeout(retry);
  const failed = (error) => {
    link.trouble = error;
    pause = Math.min(2 * pause || 1000, LONGEST_PAUSE);
    clearTimeout(retry);
    retry = setTimeout(() => sendAll(owner), pause);
    announce();
  };
  const cleared = () => {
    [link.trouble, pause] = [null, 0];
    announce();
  };
  const startPhotos = () => {
    const alone = (work) => (navigator.locks ? navigator.locks.request("photos", work) : work());
    const run = () => alone(() => sendEachPhoto(owner)).then(cleared, failed);
    photosTurn = photosTurn ? photosTurn.then(run) : run();
  };
  textTurn = textTurn.then(() => sendEachText(owner, evenRefused)).then(startPhotos, failed);
  return textTurn;
}

// No Background Sync: not every phone has it. These moments work everywhere.
export function keepSending(owner) {
  const send = () => sendAll(owner);
  addEventListener("online", send);
  addEventListener("offline", announce);
  document.addEventListener("visibilitychange", () => document.hidden || send());
  setInterval(send, 2 * LONGEST_PAUSE);
  send();
}

// Where the phone cannot store a visit, it goes straight from the open page.
export async function sendUnstored(owner, visit, readFile) {
  const csrf = await tokenFor(owner);
  const [receipt] = await sendEntries(visit.siteId, visit.entries, csrf);
  for (const { digest, file } of visit.photos) {
    await sendPhoto(visit.siteId, digest, await readFile(file), csrf, () => {});
  }
  return receipt;
}
