// The list of what is only on this phone, with what can be done about each.

import { withQuery } from "../api.js";
import { spoken } from "../clock.js";
import { actionButton, element, linkButton } from "../dom.js";
import { needsAPerson, remove, turnIntoCorrections, update } from "./queue.js";
import { link, sendAll } from "./sender.js";
import { lookUp } from "./storage.js";

function itemOf({ title, siteName }, time, lines, buttons) {
  const heading = element("p", {}, element("strong", {}, `${title}: ${siteName}`));
  heading.append(element("span", { className: "cite" }, time));
  return element("li", { className: "item" }, heading, ...lines, element("div", { className: "buttons" }, ...buttons));
}

function discardButton(store, owner, item, keepFiles = false) {
  const question = "What has not reached the log will be erased from this phone for good. Discard it?";
  return actionButton("Discard", () => confirm(question) && remove(store, owner, item, { keepFiles }));
}

export function draftItem(owner, draft) {
  // A draft that mends a visit shares that visit's photos.
  const discard = discardButton("drafts", owner, draft, draft.url.includes("mend="));
  return itemOf(draft, `Draft, not signed. ${spoken(draft.at, draft.timezone)}`, [], [linkButton(draft.url, "Continue"), discard]);
}

export function visitItem(owner, visit) {
  const arrived = visit.photos.filter(({ sent }) => sent).length;
  const progress = `The entry is in the log. Photos: ${arrived} of ${visit.photos.length} received.`;
  const lines = visit.refusal ? [] : [element("p", {}, visit.receipt ? progress : "Waiting to send.")];
  if (link.photo?.key === visit.key) {
    const value = (arrived + link.photo.share) / visit.photos.length;
    lines.push(element("progress", { value, ariaLabel: "Photos sent" }));
  }
  for (const { refusal, name } of [visit, ...visit.photos].filter((one) => one.refusal)) {
    const reason = refusal.faults.map(({ message }) => message).join(" ") || refusal.message;
    lines.push(element("p", { className: "error" }, `${name ?? "The server"}${name ? " was refused" : " refused it"}: ${reason}`));
  }
  const save = actionButton("Save to a file", () => saveToFile(owner, visit));
  const buttons = needsAPerson(visit) ? [...remedies(owner, visit), save, discardButton("queue", owner, visit)] : [save];
  return itemOf(visit, `Signed ${spoken(visit.signedAt, visit.timezone)}`, lines, buttons);
}

function remedies(owner, visit) {
  const { key, refusal, state, url } = visit;
  if (refusal?.status === 409) {
    return [actionButton("Send as a correction", () => turnIntoCorrections(owner, key).then(() => sendAll(owner)), "")];
  }
  const afresh = ({ photos }) => ({ refusal: null, photos: photos.map((photo) => ({ ...photo, refusal: null })) });
  const again = actionButton("Try again", () => update(owner, key, afresh).then(() => sendAll(owner)));
  return refusal?.status === 422 && state ? [linkButton(mendPath(url, key), "Mend it", ""), again] : [again];
}

export function mendPath(url, key) {
  const { pathname, searchParams } = new URL(url, location.href);
  return withQuery(pathname, { ...Object.fromEntries(searchParams), mend: key });
}

// One JSON file: the entries as the API takes them, and each photo as a data: address.
async function saveToFile(owner, { siteId, siteName, entries, photos, key }) {
  const encoded = {};
  for (const { digest, file } of photos) {
    const bytes = await lookUp("files", owner, file);
    if (bytes) encoded[digest] = await asDataUrl(bytes);
  }
  const text = JSON.stringify({ site: { id: siteId, name: siteName }, author: owner, entries, photos: encoded }, null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  element("a", { href, download: `unsent-${key.slice(0, 8)}.json` }).click();
}

function asDataUrl(bytes) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    Object.assign(reader, { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsDataURL(new Blob([bytes]));
  });
}
