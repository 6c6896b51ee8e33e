// Extras for the residents' form, which also works without them.

import { byId } from "./dom.js";
import { offerToLocate } from "./forms/locate.js";
import { canLocate } from "./geolocation.js";
import { tr } from "./languages.js";

const [report, locate, located] = [byId("report"), byId("locate"), byId("located")];
const { photo, place, position } = report.elements;

photo.onchange = () => {
  const limit = Number(report.dataset.limit);
  photo.setCustomValidity(photo.files[0]?.size > limit ? tr("A photo may be {size} MB at most.", { size: limit / 2 ** 20 }) : "");
  photo.reportValidity();
};
report.onsubmit = () => void (byId("sending").textContent = tr("Sending. Keep this page open."));

function showLocated() {
  place.required = false;
  located.textContent = tr("Your position will be sent.");
}

if (locate && canLocate()) {
  if (position.value) showLocated();
  offerToLocate(locate, located, tr("Say where it is."), (at) => {
    position.value = at.map((degrees) => degrees.toFixed(5)).join(", ");
    showLocated();
  });
}
