// Fills a form's position from a map or the device, and its time zone from the position.

import { call } from "../api.js";
import { byId, element } from "../dom.js";
import { tr } from "../languages.js";
import { offerToLocate } from "../forms/locate.js";
import { iconWith, markNamed, openMap, whenShown } from "./frame.js";
import { ParcelFinder } from "./parcel_finder.js";
import { PARCEL_ZOOM } from "./parcels.js";

const [TOWN_ZOOM, SITE_ZOOM] = [13, 16];
const WHOLE_COUNTRY = [[39, -97], 3];

export class PositionPicker extends HTMLElement {
  connectedCallback() {
    this.input = byId(this.dataset.input);
    this.status = this.querySelector("[role=status]");
    this.input.addEventListener("change", () => this.follow(true));
    const otherwise = tr("Your position is not available. Give the site's in another way.");
    offerToLocate(this.querySelector("button"), this.status, otherwise, (at) => this.put(at, true, tr("This is right only if you are on the site.")));
    if (this.dataset.parcels) this.finder = new ParcelFinder(this);
    // With no background and no parcels there is nothing to pick from.
    if (this.dataset.tiles || this.finder) this.draw(this.querySelector(".map"));
  }

  async draw(frame) {
    frame.hidden = false;
    await whenShown(frame);
    try {
      this.map = await openMap(frame, this.dataset);
    } catch {
      frame.hidden = true;
      return;
    }
    const { centre } = this.dataset;
    this.map.setView(...(centre ? [centre.split(",").map(Number), this.dataset.tiles ? TOWN_ZOOM : PARCEL_ZOOM] : WHOLE_COUNTRY));
    const pick = (place) => this.put([place.wrap().lat, place.wrap().lng], false);
    this.pin = L.marker([0, 0], { icon: iconWith(element("span", { className: "face" }, markNamed("here"))), draggable: true, keyboard: false });
    this.pin.on("dragend", () => pick(this.pin.getLatLng()));
    this.map.on("click", ({ latlng }) => pick(latlng));
    frame.addEventListener("keyup", () => frame.classList.add("by-keys"));
    frame.addEventListener("keydown", ({ key, target }) => key === "Enter" && target === frame && pick(this.map.getCenter()));
    this.status.textContent ||= tr("Tap the site on the map.");
    // The saved position is only shown: its zone may have been chosen by hand.
    if (this.input.value) this.show((await this.lookUp())?.at, true);
  }

  put(at, travel, caution) {
    this.input.value = at.map((degrees) => degrees.toFixed(5)).join(", ");
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
    this.show(at, travel);
    this.finder?.tapped();
    return this.follow(false, caution);
  }

  show(at, travel) {
    if (!this.pin) return;
    if (at) this.pin.setLatLng(at).addTo(this.map);
    else this.pin.remove();
    if (at && travel) this.map.setView(at, SITE_ZOOM, { animate: false });
  }

  // The server reads the position, since people type one in many ways. Returns null if it cannot be asked.
  async lookUp() {
    const position = this.input.value;
    if (!position.trim()) return {};
    const found = await call(`${this.dataset.zone}?${new URLSearchParams({ position })}`).catch(() => null);
    return position === this.input.value ? found : this.lookUp();
  }

  async follow(typed, caution = "") {
    const found = await this.lookUp();
    if (typed && found) this.show(found.at, true);
    const zones = this.input.form.querySelector("select[name=timezone]");
    if (zones && found?.zone) zones.value = found.zone;
    const zone = found?.zone ? tr("The time zone there is {zone}.", { zone: found.zone }) : tr("Check the time zone.");
    this.status.textContent = [!typed && tr("The position is set."), caution, zones && this.input.value && zone].filter(Boolean).join(" ");
  }
}
