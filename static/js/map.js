// The sites on a map. Without tiles it shows only their pins, names and a scale.

import { call } from "./api.js";
import { byId, element, showText } from "./dom.js";

const NAMED_UP_TO = 60;
const SIGNS = { bad: "!", warn: "?", good: "✓", plain: "–" };
const SIDES = { bottom: [0, 14], top: [0, -14], right: [14, 0], left: [-14, 0] };
const MARGIN = 4;
const PIN = 32;
const STEPS = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];
const { tiles, sites: source } = byId("map").dataset;

function popup({ name, path, reason, visit }) {
  const button = visit ? [element("a", { href: visit, className: "button quiet" }, "Visit")] : [];
  return element("div", {}, element("a", { href: path }, element("strong", {}, name)), element("p", {}, reason), ...button);
}

// Thousands of sites are drawn on a canvas, because as elements they would be too slow.
function marker(site, few, index) {
  if (!few) {
    const color = getComputedStyle(document.body).getPropertyValue(site.tone === "plain" ? "--field" : `--${site.tone}`);
    return L.circleMarker(site.at, { color, radius: site.tone === "bad" ? 9 : 5, fillOpacity: 0.8 });
  }
  const html = element("span", { className: `pin ${site.tone}`, ariaHidden: "true" }, SIGNS[site.tone]);
  const icon = L.divIcon({ html, className: "", iconSize: [PIN, PIN] });
  return L.marker(site.at, { icon, title: site.name, zIndexOffset: -index * 100 }).bindTooltip(element("span", {}, site.name), { permanent: true });
}

const boxOf = (node) => node.getBoundingClientRect();
const overlap = (a, b) => a.left < b.right && a.right > b.left && a.top < b.bottom && a.bottom > b.top;
const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
const controlBoxes = () => [...byId("map").querySelectorAll(".leaflet-control")].map(boxOf);

function underControl(map, spot) {
  const frame = boxOf(byId("map"));
  const { x, y } = map.latLngToContainerPoint(map.unproject(spot));
  const pin = new DOMRect(frame.left + x - PIN / 2, frame.top + y - PIN / 2, PIN, PIN);
  return controlBoxes().some((control) => overlap(pin, control));
}

// Shifts a pin that would hide under a higher-ranking one, avoiding the zoom buttons and the scale.
function spreadPins(map, markers, sites) {
  const taken = [];
  const isFree = (spot) => taken.every((other) => Math.max(Math.abs(spot.x - other.x), Math.abs(spot.y - other.y)) >= PIN - 1);
  markers.forEach((one, index) => {
    const [own, ...aside] = STEPS.map(([x, y]) => map.project(sites[index].at).add([x * PIN, y * PIN]));
    taken.push(isFree(own) ? own : aside.find((spot) => isFree(spot) && !underControl(map, spot)) ?? own);
    one.setLatLng(map.unproject(taken.at(-1)));
  });
}

// Above or below its pin, a name slides sideways as far as it must to stay in the frame.
function putName(name, direction, frame) {
  const [x, y] = SIDES[direction];
  const put = (slide) => {
    L.setOptions(name, { direction, offset: [x + slide, y] });
    name.update();
    return boxOf(name.getElement());
  };
  const box = put(0);
  const slide = Math.max(0, frame.left + MARGIN - box.left) - Math.max(0, box.right + MARGIN - frame.right);
  return x === 0 && Math.abs(slide) < box.width / 2 ? put(slide) : box;
}

// Places each name, in rank order, on the first side of its pin where it fits without overlap.
function placeNames(markers) {
  const frame = boxOf(byId("map"));
  const taken = [...markers.map((one) => boxOf(one.getElement())), ...controlBoxes()];
  const isFree = (box) => inside(box, frame) && !taken.some((other) => overlap(box, other));
  for (const name of markers.map((one) => one.getTooltip())) {
    const fits = Object.keys(SIDES).some((direction) => isFree(putName(name, direction, frame)));
    name.getElement().style.visibility = fits ? "" : "hidden";
    if (fits) taken.push(boxOf(name.getElement()));
  }
}

function draw(sites) {
  const map = L.map("map", { preferCanvas: true, maxZoom: 19, zoomSnap: 0.25 });
  const open = sites.filter(({ tone }) => tone !== "plain");
  map.fitBounds((open.length ? open : sites).map(({ at }) => at), { paddingTopLeft: [80, 50], paddingBottomRight: [40, 70], maxZoom: 16 });
  L.control.scale({ metric: false }).addTo(map);
  if (tiles) {
    const attribution = tiles.includes("openstreetmap.org") ? '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors' : "";
    L.tileLayer(tiles, { maxZoom: 19, attribution, referrerPolicy: "origin" }).addTo(map);
  }
  const few = sites.length <= NAMED_UP_TO;
  const markers = sites.map((site, index) => marker(site, few, index).bindPopup(() => popup(site), { maxWidth: 220 }));
  markers.toReversed().forEach((one) => one.addTo(map));
  if (!few) return;
  map.on("zoomend", () => spreadPins(map, markers, sites));
  map.on("zoomend moveend", () => placeNames(markers)).fire("zoomend");
}

try {
  const sites = await call(source);
  byId("map").hidden = !sites.length;
  if (sites.length) draw(sites);
  else showText("map-note", "No site here has a position.");
} catch (error) {
  showText("map-note", `The map could not be drawn. ${error.message}`);
}
