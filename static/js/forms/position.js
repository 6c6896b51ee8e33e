// The phone's position for an entry. It is recorded if allowed, and never waited for.

export class PositionWatcher {
  constructor(root) {
    Object.assign(this, { root, words: root.querySelector("p"), button: root.querySelector("button") });
    this.button.onclick = () => this.follow();
  }

  // The permission prompt appears only after a tap, never in the middle of an inspection.
  async start() {
    if (!navigator.geolocation || !isSecureContext) return;
    const permission = await navigator.permissions?.query({ name: "geolocation" }).catch(() => null);
    this.root.hidden = permission?.state === "denied";
    if (permission?.state === "granted") this.follow();
    else this.button.hidden = false;
  }

  follow() {
    this.button.hidden = true;
    navigator.geolocation.watchPosition(
      ({ coords: { latitude, longitude, accuracy } }) => {
        this.position = { latitude, longitude, accuracy_m: Math.round(accuracy) };
        this.words.textContent = "This phone's position goes with the entry.";
      },
      () => {
        if (!this.position) this.words.textContent = "No position is available. The entry goes without one.";
      },
      { enableHighAccuracy: true, maximumAge: 60_000 },
    );
  }
}
