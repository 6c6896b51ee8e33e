// Has a button find the device's position, where the browser has one.

import { canLocate } from "../geolocation.js";
import { tr } from "../languages.js";

export function offerToLocate(button, status, otherwise, found) {
  button.hidden = !canLocate();
  button.onclick = () => {
    status.textContent = tr("Finding your position…");
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => found([coords.latitude, coords.longitude]),
      () => (status.textContent = otherwise),
      { enableHighAccuracy: true, timeout: 15_000 },
    );
  };
}
