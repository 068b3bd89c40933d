// The map and what lies under the trajectories: tiles where they may be had, and a grid and a scale in any case.

const OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
const OPENSTREETMAP_CREDIT = '&copy; <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';

const map = L.map("map", { maxZoom: 21, zoomSnap: 0.25, zoomControl: false }).setView([0, 0], 1);
L.control.zoom({ position: "bottomright" }).addTo(map);
L.control.scale({ imperial: false }).addTo(map);

// Leaflet takes the credit as HTML.
function creditFor(url) {
  const host = /^https?:\/\/(?:[^/]*@)?(?:\{s\}\.)?([^/]+)/.exec(url)?.[1];
  if (/(^|\.)openstreetmap\.org$/.test(host)) return OPENSTREETMAP_CREDIT;
  return host ? element("span", "", `Tiles from ${host}`).innerHTML : "";
}

// A file and a sandboxed frame have no origin, so the browser names no referrer for them.
const sendsReferrer = /^https?:$/.test(location.protocol) && window.origin !== "null";
const tileUrl = settings.tiles === "none" ? null : (settings.tiles ?? (sendsReferrer ? OPENSTREETMAP : null));
const tiles = tileUrl && L.tileLayer(tileUrl, { maxZoom: 21, maxNativeZoom: 19, attribution: creditFor(tileUrl) });
byId("tile-switch").hidden = !tiles;
byId("no-tiles").hidden = Boolean(tiles || settings.tiles);
byId("tiles").onchange = ({ target }) => (target.checked ? tiles.addTo(map) : tiles.remove());

map.createPane("grid").style.zIndex = 150;
const grid = L.layerGroup().addTo(map);
const gridStyle = { renderer: L.svg({ pane: "grid" }), color: "#d5d3cc", weight: 1, interactive: false };

function drawGridLine(from, to, degrees, hemispheres, anchor) {
  const rounded = Number(degrees.toFixed(7));
  const label = element("span", "degrees", `${Math.abs(rounded)}°${hemispheres[rounded < 0 ? 1 : 0]}`);
  const icon = L.divIcon({ html: label, className: "", iconAnchor: anchor });
  L.polyline([from, to], gridStyle).addTo(grid);
  L.marker(from, { icon, pane: "grid", interactive: false, keyboard: false }).addTo(grid);
}

function drawGrid() {
  const view = map.getBounds();
  const [west, south, east, north] = [view.getWest(), view.getSouth(), view.getEast(), view.getNorth()];
  const wanted = Math.max((east - west) / 8, 1e-6);
  const power = 10 ** Math.floor(Math.log10(wanted));
  const step = wanted > 20 ? 30 : [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= wanted);
  grid.clearLayers();
  for (let lon = Math.ceil(west / step) * step; lon <= east; lon += step) {
    drawGridLine([north, lon], [south, lon], nearestTurn(lon, 0), "EW", [0, 0]);
  }
  for (let lat = Math.ceil(south / step) * step; lat <= north; lat += step) {
    drawGridLine([lat, west], [lat, east], lat, "NS", [0, 16]);
  }
}
map.on("moveend", drawGrid);
