// The sites on a map. With no tiles, their names, a scale and north-up are the map.

import { call } from "./api.js";
import { byId, element, tell } from "./dom.js";

const NAMED_UP_TO = 60;
const SIGNS = { bad: "!", warn: "?", good: "✓", plain: "–" };
const { tiles, sites: source } = byId("map").dataset;

function popup({ name, path, reason }) {
  return element("div", {}, element("a", { href: path }, element("strong", {}, name)), element("br"), reason);
}

// Thousands of sites are drawn on a canvas, because as elements they would be too slow.
function marker(site, few, index) {
  if (!few) {
    const color = getComputedStyle(document.body).getPropertyValue(site.tone === "plain" ? "--field" : `--${site.tone}`);
    return L.circleMarker(site.at, { color, radius: site.tone === "bad" ? 9 : 5, fillOpacity: 0.8 });
  }
  const html = element("span", { className: `pin ${site.tone}`, ariaHidden: "true" }, SIGNS[site.tone]);
  const icon = L.divIcon({ html, className: "", iconSize: [32, 32] });
  return L.marker(site.at, { icon, title: site.name, zIndexOffset: -index * 100 }).bindTooltip(element("span", {}, site.name), {
    permanent: true,
    direction: "bottom",
    offset: [0, 14],
  });
}

// A name under a pin is hidden. Of two that overlap, the site that ranks higher keeps its own.
function thinNames(markers) {
  const taken = markers.map((one) => one.getElement().getBoundingClientRect());
  for (const label of markers.map((one) => one.getTooltip().getElement())) {
    const box = label.getBoundingClientRect();
    const covered = taken.some((o) => box.left < o.right && box.right > o.left && box.top < o.bottom && box.bottom > o.top);
    label.style.visibility = covered ? "hidden" : "";
    if (!covered) taken.push(box);
  }
}

function draw(sites) {
  const map = L.map("map", { preferCanvas: true, maxZoom: 19, zoomSnap: 0.25 });
  map.fitBounds(sites.map(({ at }) => at), { padding: [50, 50], maxZoom: 16 });
  L.control.scale({ metric: false }).addTo(map);
  if (tiles) {
    const attribution = tiles.includes("openstreetmap.org") ? '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors' : "";
    L.tileLayer(tiles, { maxZoom: 19, attribution, referrerPolicy: "origin" }).addTo(map);
  }
  const few = sites.length <= NAMED_UP_TO;
  const markers = sites.map((site, index) => marker(site, few, index).bindPopup(() => popup(site)));
  markers.toReversed().forEach((one) => one.addTo(map));
  if (few) map.on("zoomend", () => thinNames(markers)).fire("zoomend");
}

try {
  const sites = await call(source);
  byId("map").hidden = !sites.length;
  if (sites.length) draw(sites);
  else tell("map-note", "No site here has a position.");
} catch (error) {
  tell("map-note", `The map could not be drawn. ${error.message}`);
}
