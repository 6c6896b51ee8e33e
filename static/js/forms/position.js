// The phone's position for an entry. It is recorded if allowed, and never waited for.

import { canLocate, permissionToLocate } from "../geolocation.js";
import { tr } from "../languages.js";
import { lookUp, store } from "../phone/storage.js";

// It belongs to the browser, not to any one owner.
const ALLOWED = ["people", "", "position allowed"];

export class PositionWatcher {
  constructor(root) {
    Object.assign(this, { root, words: root.querySelector("p"), button: root.querySelector("button") });
    this.button.onclick = () => this.follow();
  }

  // The permission prompt first appears after a tap, never in the middle of an inspection.
  async start() {
    if (!canLocate()) return;
    const permission = await permissionToLocate();
    this.root.hidden = permission === "denied";
    // Safari reports "prompt" even after a grant, so an earlier success counts as one.
    this.allowed = await lookUp(...ALLOWED).catch(() => false);
    if (this.root.hidden) this.remember(false);
    if (permission === "granted" || this.allowed) this.follow();
    else this.button.hidden = false;
  }

  remember(allowed) {
    if (allowed !== this.allowed) store(...ALLOWED, allowed).catch(() => {});
    this.allowed = allowed;
  }

  follow() {
    this.button.hidden = true;
    navigator.geolocation.watchPosition(
      ({ coords: { latitude, longitude, accuracy } }) => {
        this.position = { latitude, longitude, accuracy_m: Math.round(accuracy) };
        this.remember(true);
        this.words.textContent = tr("This phone's position goes with the entry.");
      },
      (error) => {
        if (error.code === error.PERMISSION_DENIED) this.remember(false);
        if (!this.position) this.words.textContent = tr("No position is available. The entry goes without one.");
      },
      { enableHighAccuracy: true, maximumAge: 60_000 },
    );
  }
}
