// Whose phone this is for now. An expired session changes nothing here; signing out does.

import { drop, lookUp, ownedBy, store, transact } from "./storage.js";

const CURRENT = ["", "current"];

const storedOwner = () => lookUp("people", ...CURRENT).catch(() => undefined);
export const findMe = (owner) => lookUp("people", owner, "me").catch(() => undefined);
export const rememberMe = (me) => store("people", me.email, "me", me).catch(() => {});

// The server names whoever signs in, in a cookie, so a kept page knows even if it cannot ask.
function namedOwner() {
  const prefix = `${document.documentElement.dataset.ownerCookie}=`;
  const named = document.cookie.split("; ").find((cookie) => cookie.startsWith(prefix));
  return named && decodeURIComponent(named.slice(prefix.length));
}

const namedAtLoad = namedOwner();

export async function currentOwner() {
  if (namedOwner()) await becomeOwner(namedOwner());
  return storedOwner();
}

// A tab that was left open must not go on showing, or signing for, someone who has gone.
export function leaveIfOwnerChanged() {
  if (namedOwner() === namedAtLoad) return false;
  document.body.hidden = true;
  location.reload();
  return true;
}

export async function becomeOwner(owner) {
  const previous = await storedOwner();
  if (previous === owner) return;
  if (previous) await leavePhone(previous);
  await store("people", ...CURRENT, owner).catch(() => {});
}

// Their sites go. Their unsent work stays, for when they sign in here again.
export async function leavePhone(owner) {
  const kept = ["people", "sites", "sheets"];
  await transact("readwrite", (of) => kept.forEach((name) => of(name).delete(ownedBy(owner)))).catch(() => {});
  await drop("people", CURRENT[0], [CURRENT[1]]).catch(() => {});
}
