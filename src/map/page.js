// Draws the features that cli/format_html.c writes. Users' text enters the page only as textContent.

const PALETTE = ["#d7191c", "#1f78b4", "#1a9641", "#ff7f00", "#7b3294", "#e7298a", "#00a6a6", "#a65628", "#b59b00", "#6a7f99"];
const ROWS_AT_ONCE = 500;
const MOST_DOTS = 5000;
const HOVER_PIXELS = 12;
const SUMMARY = ["measure", "score", "spatial", "textual", "matches", "alpha", "max_dist_m", "eps_m", "direction"];

const byId = (id) => document.getElementById(id);
const features = JSON.parse(byId("features").textContent);

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// ---- Geometry ----

const nearestTurn = (lon, to) => lon + 360 * Math.round((to - lon) / 360);

function meanLongitude(tracks) {
  let east = 0;
  let north = 0;
  for (const track of tracks) {
    for (const lon of track.lon) {
      east += Math.cos((lon * Math.PI) / 180);
      north += Math.sin((lon * Math.PI) / 180);
    }
  }
  return (Math.atan2(north, east) * 180) / Math.PI;
}

// Each step goes the short way, past 180° if need be, and the track's middle lies near `centre`.
function placeTrack(track, centre) {
  let last = track.lon[0];
  const lons = track.lon.map((lon) => (last = nearestTurn(lon, last)));
  const middle = lons.reduce((sum, lon) => sum + lon) / lons.length;
  const shift = nearestTurn(middle, centre) - middle;
  return lons.map((lon, i) => L.latLng(track.lat[i], lon + shift));
}

// ---- The map, which has a grid and a scale for when no tiles come ----

const map = L.map("map", { preferCanvas: true, maxZoom: 21, zoomSnap: 0.25 }).setView([0, 0], 1);
const tiles = L.tileLayer("https://tile.openstreetmap.org/{z}/{x}/{y}.png", {
  maxZoom: 21,
  maxNativeZoom: 19,
  attribution: '&copy; <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors',
});
byId("tiles").onchange = ({ target }) => (target.checked ? tiles.addTo(map) : tiles.remove());
L.control.scale({ imperial: false }).addTo(map);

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

// ---- Tracks ----

const scene = L.featureGroup().addTo(map);
const emphasis = L.layerGroup().addTo(map);
map.createPane("upper").style.zIndex = 450;
const upperCanvas = L.canvas({ pane: "upper" });
let tracks = [];
let pinned = null;

const isAsked = ({ role }) => role === "query" || role === "route" || role === "stop";
const isRanked = ({ role }) => role === "match" || role === "hit";

function colourOf(feature, position) {
  if (isAsked(feature)) return "#111111";
  const number = isRanked(feature) ? feature.rank - 1 : position;
  return PALETTE[number] ?? `hsl(${(number * 137.508) % 360}, 70%, 40%)`;
}

// The first point is a ring.
function drawTrack(track, layer, weight, withDots) {
  const style = { color: track.colour, interactive: false, renderer: layer === emphasis ? upperCanvas : undefined };
  drawAnswer(track, layer, style, layer === emphasis);
  // A line on which something is picked out stays thin.
  const isPlain = !track.marks && !(track.role === "match" && track.stretches);
  const line = L.polyline(track.places, { ...style, weight: isPlain ? weight : weight / 2, opacity: 0.85 }).addTo(layer);
  for (const place of withDots && isPlain ? track.places.slice(1) : []) {
    L.circleMarker(place, { ...style, radius: weight + 1, stroke: false, fillOpacity: 1 }).addTo(layer);
  }
  L.circleMarker(track.places[0], { ...style, radius: weight + 2, weight: 2, fillColor: "#fff", fillOpacity: 1 }).addTo(layer);
  return line;
}

function drawLinks(links, [a, b]) {
  for (const link of links) {
    const from = a.places[link.a_index];
    const to = b.places[link.b_index];
    const decides = link.a_index === a.deciding_a_index && link.b_index === a.deciding_b_index;
    const ends = [from, L.latLng(to.lat, nearestTurn(to.lng, from.lng))];
    const style = { color: decides ? "#000" : "#777", weight: decides ? 3 : 1, interactive: false, role: "link" };
    L.polyline(ends, { ...style, dashArray: link.kind === "mismatch" ? "2 5" : null }).addTo(scene);
    if (link.kind !== "b_to_a") a.links[link.a_index] = link;
    if (link.kind !== "a_to_b") b.links[link.b_index] = link;
  }
}

// Draws it again over the others, which fade, and so the query too. With null it goes back to the pinned one.
function highlight(wanted) {
  const chosen = wanted ?? pinned;
  emphasis.clearLayers();
  map.getPane("overlayPane").style.opacity = chosen ? 0.3 : 1;
  for (const track of tracks) {
    track.button?.classList.toggle("highlighted", track === chosen);
    track.button?.setAttribute("aria-pressed", track === pinned);
    if (chosen && (track === chosen || isAsked(track))) {
      drawTrack(track, emphasis, 4, track.places.length <= MOST_DOTS);
    }
  }
}

function fit(bounds) {
  map.fitBounds(bounds, { padding: [40, 40], maxZoom: 17, animate: false });
}

function togglePin(track) {
  pinned = pinned === track ? null : track;
  highlight(pinned);
  const shown = tracks.filter((other) => !pinned || other === pinned || isAsked(other));
  fit(L.latLngBounds(shown.flatMap(placesOfAnswer)));
}

// ---- The list ----

function scoreText({ unit, score }) {
  if (!unit) return score.toFixed(6);
  return `${score.toLocaleString("en", { maximumFractionDigits: score < 100 ? 2 : 0 })} ${unit}`;
}

const attributeLines = ({ attributes = [] }) => attributes.filter(([, value]) => value).map(([name, value]) => `${name}: ${value}`);

function listMore() {
  const list = byId("list");
  for (const track of tracks.slice(list.children.length, list.children.length + ROWS_AT_ONCE)) {
    const swatch = element("span", "swatch");
    swatch.style.background = track.colour;
    const button = (track.button = element("button", ""));
    const rank = isRanked(track) ? track.rank : track.role.length === 1 ? track.role : "";
    const score = isRanked(track) ? scoreText(track) : isAsked(track) ? track.role : durationText(track.duration_s ?? null);
    const lines = [...answerLines(track).filter(Boolean), ...attributeLines(track)];
    button.append(element("span", "rank", rank), swatch, element("span", "id", track.id), element("span", "score", score));
    button.title = track.id;
    button.onmouseenter = button.onfocus = () => highlight(track);
    button.onmouseleave = button.onblur = () => highlight(null);
    button.onclick = () => togglePin(track);
    list.appendChild(element("li", "")).append(button, ...lines.map((line) => element("div", "attribute", line)));
  }
  byId("more").hidden = list.children.length === tracks.length;
}
byId("more").onclick = listMore;

function titleOf([first, second]) {
  if (first?.role === "query") return `Most similar to ${first.id}`;
  if (first?.role === "a") return `${first.id} and ${second.id}`;
  return answerTitle(tracks) ?? `${tracks.length.toLocaleString("en")} ${tracks.length === 1 ? "trajectory" : "trajectories"}`;
}

function show(group) {
  const shapes = group.filter((feature) => feature.role !== "link").map(asShape);
  const centre = meanLongitude(shapes[0]?.role === "track" ? shapes : shapes.slice(0, 1));
  const placesOf = new Map(); // by the latitudes, which the copies of a trajectory share
  for (const shape of shapes) if (shape.lat && !placesOf.has(shape.lat)) placesOf.set(shape.lat, placeTrack(shape, centre));
  const placed = shapes.map((shape) => ({ ...shape, places: placesOf.get(shape.lat), links: [] }));
  linkAnswers(placed);
  tracks = placed.filter((shape) => shape.places && !BACKDROP_ROLES.includes(shape.role));
  tracks.forEach((track, i) => (track.colour = colourOf(track, i)));
  pinned = null;
  scene.clearLayers();
  for (const places of new Set(placed.filter(({ role }) => BACKDROP_ROLES.includes(role)).map(({ places }) => places))) {
    L.polyline(places, { color: "#8c8c8c", weight: 1, opacity: 0.6, interactive: false }).addTo(scene);
  }
  drawLinks(group.filter((feature) => feature.role === "link"), tracks);
  const withDots = tracks.reduce((sum, track) => sum + track.places.length, 0) <= MOST_DOTS;
  for (const track of [...tracks].reverse()) {
    track.line = drawTrack(track, scene, isAsked(track) || track.wholes ? 4 : 2, withDots && !track.wholes);
  }
  document.title = byId("title").textContent = titleOf(tracks);
  const summary = SUMMARY.filter((name) => tracks[0]?.role === "a" && name in tracks[0]);
  const valueOf = (name) => (name === "score" ? scoreText(tracks[0]) : tracks[0][name]);
  byId("summary").replaceChildren(...summary.flatMap((name) => [element("dt", "", name), element("dd", "", valueOf(name))]));
  byId("list").replaceChildren();
  listMore();
  highlight(null);
  if (tracks.length > 0) fit(L.latLngBounds(tracks.flatMap(placesOfAnswer)));
  drawGrid();
}

// ---- A point's time and words ----

// Of points equally near, it takes the pinned track's, and then the first.
function pointNear(pixel) {
  const corners = [-HOVER_PIXELS, HOVER_PIXELS].map((by) => map.containerPointToLatLng(pixel.add([by, by])));
  const reach = L.latLngBounds(corners);
  let best = null;
  for (const track of pinned ? [pinned, ...tracks] : tracks) {
    if (!track.line.getBounds().intersects(reach)) continue;
    track.places.forEach((place, index) => {
      const distance = map.latLngToContainerPoint(place).distanceTo(pixel);
      if (distance < (best?.distance ?? HOVER_PIXELS)) best = { track, index, distance };
    });
  }
  return best;
}

function describePoint({ track, index }) {
  const link = track.links[index];
  const lines = [
    track.role === "meeting" || track.role === "stop" ? track.id : `${track.id}, point ${index + (track.role === "pass" ? track.from_index : 0)}`,
    track.closest_time,
    ...attributeLines(track),
    track.coordTimes?.[index],
    track.coordKeywords?.[index],
    track.coordText?.[index],
    `${track.lat[index]}, ${track.lon[index]}`,
    link && `${link.distance_m.toFixed(1)} m from point ${track.role === "a" ? link.b_index : link.a_index} of the other`,
    link?.shared_words && `shared: ${link.shared_words}`,
  ];
  const box = element("div", "");
  box.append(...lines.filter(Boolean).map((line) => element("div", "", line)));
  return box;
}

const tooltip = L.tooltip({ direction: "auto", offset: [8, 0] });
map.on("mousemove click", ({ containerPoint }) => {
  const point = pointNear(containerPoint);
  if (point) tooltip.setLatLng(point.track.places[point.index]).setContent(describePoint(point)).addTo(map);
  else tooltip.remove();
});

// ---- Start ----

// Each query or route starts a group. Of the features with the same role and id, only the first may carry the points.
function groupFeatures() {
  const groups = [];
  const withPoints = new Map();
  for (const feature of features) {
    if (feature.role === "query" || feature.role === "route" || groups.length === 0) groups.push([]);
    const key = `${feature.role} ${feature.id}`;
    if (Array.isArray(feature.lat)) withPoints.set(key, feature);
    groups[groups.length - 1].push(feature.lat === undefined ? { ...withPoints.get(key), ...feature } : feature);
  }
  return groups;
}

const groups = groupFeatures();
const chooser = byId("queries");
chooser.hidden = groups.length < 2;
for (const [query] of groups) chooser.append(element("option", "", query.id));
chooser.onchange = () => show(groups[chooser.selectedIndex]);
show(groups[0] ?? []);
tiles.addTo(map);
