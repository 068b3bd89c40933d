// Holds what the user has chosen, and keeps the map, the legend and the list in step with it.

const COMPARISON_FIGURES = ["spatial", "textual", "matches", "direction"];

let tracks = []; // of the chosen query
let links = [];
let colourings = [];
let colourName = settings.colour;
let isolated = null; // the tracks of one entry of the legend
let shown = []; // the tracks that the legend and the search box let through
let pinned = null;

// With null it goes back to the pinned track.
function highlight(wanted) {
  const chosen = wanted ?? pinned;
  for (const row of document.querySelectorAll("li.highlighted")) row.className = "";
  for (const button of document.querySelectorAll("li [aria-pressed]")) button.removeAttribute("aria-pressed");
  chosen?.button?.parentElement.classList.add("highlighted");
  pinned?.button?.setAttribute("aria-pressed", true);
  drawEmphasis(chosen, chosen ? tracks.filter(isAsked) : []);
}

function togglePin(track) {
  pinned = pinned === track ? null : track;
  highlight(null);
  fitView(pinned ? [pinned, ...tracks.filter(isAsked)] : shown);
}

// The links of `compare` need both of its tracks, so that page has no search box.
function showChosen({ keepsView } = {}) {
  const isFound = searchFor(byId("search").value);
  shown = tracks.filter((track) => isAsked(track) || ((!isolated || isolated.has(track)) && isFound(track)));
  const answersIn = (some) => numberText(some.filter((track) => !isAsked(track)).length);
  byId("found").textContent = shown.length < tracks.length ? `${answersIn(shown)} of ${answersIn(tracks)}` : "";
  pinned = null;
  scene.show([]);
  fillList(shown, { onPoint: highlight, onClick: togglePin });
  highlight(null);
  showTooltip(null);
  if (!keepsView) fitView(shown);
  drawScene(shown, links);
}

function colourTracks() {
  isolated = null;
  const legend = applyColouring(tracks, colourings[byId("colours").selectedIndex], (members) => {
    isolated = members;
    showChosen();
  });
  byId("legend").replaceChildren(...legend);
}

function showSummary([first]) {
  const { name, unit, alpha = null, max_dist_m: maxDistance = null, eps_m: eps = null } = settings.measure ?? {};
  const exactly = (metres) => (metres >= 1000 && metres % 100 === 0 ? `${metres / 1000} km` : `${metres} m`);
  const parts = [name && `measure ${name}`, alpha !== null && `alpha ${alpha}`, maxDistance !== null && `max-dist ${exactly(maxDistance)}`, eps !== null && `eps ${exactly(eps)}`];
  byId("measure").textContent = parts.filter(Boolean).join(" · ");
  const figures = first?.role !== "a" ? [] : [["score", scoreText(first.score, unit)], ...COMPARISON_FIGURES.filter((figure) => figure in first).map((figure) => [figure, first[figure]])];
  byId("summary").replaceChildren(...figures.flatMap(([figure, value]) => [element("dt", "", figure), element("dd", "", value)]));
}

// Clusters are listed in order, each with its medoid first, and the noise last.
function sortMembers(members) {
  const place = ({ cluster }) => (cluster === NOISE ? Number.MAX_SAFE_INTEGER : cluster);
  members.sort((a, b) => place(a) - place(b) || isMedoid(b) - isMedoid(a));
}

function showGroup(group) {
  const shapes = group.filter(({ role }) => role !== "link").map((feature) => ({ ...feature }));
  const placed = shapes.filter(({ points }) => points);
  const centre = meanLongitude(placed.length > 0 && isAsked(placed[0]) ? placed.slice(0, 1) : placed);
  for (const shape of placed) shape.line = shape.points.lineNear(centre);
  linkAnswers(shapes);
  links = group.filter(({ role }) => role === "link");
  tracks = shapes.filter(({ role }) => role !== "matched" && !BACKDROP_ROLES.includes(role));
  if (tracks[0]?.role === "member") sortMembers(tracks);
  document.title = byId("title").textContent = titleOf(tracks);
  showSummary(tracks);
  colourings = colouringsFor(tracks);
  byId("colours").replaceChildren(...colourings.map(({ name }) => element("option", "", name)));
  byId("colours").selectedIndex = Math.max(0, colourName ? colourings.indexOf(colouringNamed(colourings, colourName)) : 0);
  byId("colouring").hidden = colourings.length < 2;
  byId("searching").hidden = tracks[0]?.role === "a";
  colourTracks();
  showChosen();
  drawGrid();
}

byId("search").oninput = () => showChosen();
byId("colours").onchange = ({ target }) => {
  colourName = colourings[target.selectedIndex].name;
  colourTracks();
  showChosen({ keepsView: true });
};

const pointAt = (place) => pointNear(place, pinned ? [pinned, ...shown] : shown);
map.on("mousemove", ({ latlng, originalEvent }) => showTooltip(originalEvent.buttons ? null : pointAt(latlng)));
map.on("mouseout", () => showTooltip(null));
map.on("click", ({ latlng }) => {
  const point = pointAt(latlng);
  showTooltip(point);
  pinned = point && shown.includes(point.track) ? point.track : null;
  highlight(null);
  pinned?.button?.scrollIntoView({ block: "nearest" });
});

// A notebook may load its frame while it is hidden, when the map has no size to fit anything to.
let hadSize = map.getSize().x > 0;
new ResizeObserver(() => {
  map.invalidateSize();
  if (!hadSize) fitView(shown);
  hadSize ||= map.getSize().x > 0;
}).observe(byId("map"));

const chooser = byId("queries");
chooser.hidden = groups.length < 2;
for (const [query] of groups) chooser.append(element("option", "", query.id));
chooser.onchange = () => showGroup(groups[chooser.selectedIndex]);
showGroup(groups[0] ?? []);
tiles?.addTo(map);
