// Fills a site's position from the device's, where the browser offers it.

import { byId } from "../dom.js";

export function offerToLocate(button) {
  const status = byId("located");
  button.hidden = !(navigator.geolocation && isSecureContext);
  button.onclick = () => {
    status.textContent = "Finding your position…";
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => {
        byId("position").value = `${coords.latitude.toFixed(5)}, ${coords.longitude.toFixed(5)}`;
        status.textContent = "Done. This is right only if you are on the site.";
      },
      () => (status.textContent = "Your position is not available. Copy it from a map instead."),
      { enableHighAccuracy: true, timeout: 15_000 },
    );
  };
}
