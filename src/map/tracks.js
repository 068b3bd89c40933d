// Turns the listed features, which are called tracks, into strokes and numbered badges.

const PARTY_COLOURS = ["#1f78b4", "#ff7f00"];
const MOST_DOTS = 1500;
const MOST_HITS_WITH_MARKS = 20;
const MOST_PROMINENT_MEDOIDS = 40;
const FADED = 0.25;

const scene = new Painter(map, "scene", 400);
const emphasis = new Painter(map, "emphasis", 450);
const sceneBadges = L.layerGroup().addTo(map);
const emphasisBadges = L.layerGroup().addTo(map);

function strokesOf(track, { isPicked, withDots }) {
  const { line, colour, wholes = [], stretches = [] } = track;
  const prominent = isPicked || isAsked(track) || track.isProminent;
  const weight = prominent || track.wholes ? 4 : 2;
  const colourOfSide = (side) => (isPicked && hasTwoParties(track) ? PARTY_COLOURS[side] : colour);
  const strokes = isPicked ? wholes.map((whole, side) => ({ line: whole.line, colour: colourOfSide(side), weight: 1.5, prominent })) : [];
  for (const [side, stretch] of stretches.entries()) {
    const isWhole = track.role === "pair";
    strokes.push({ line: stretch, colour: colourOfSide(side), weight: (isWhole ? 2 : 4) + 2 * isPicked, ends: isWhole, prominent });
  }
  if (!line) return strokes;
  // A line on which something is picked out stays thin.
  const isPlain = !track.marks && !(track.role === "match" && track.stretches);
  if (track.isProminent) strokes.push({ line, colour: "#fff", weight: weight + 4, opacity: 0.9, prominent });
  if (track.isProminent) strokes.push({ line, colour: "#111", weight: weight + 2, opacity: 1, ends: true, prominent });
  const dots = withDots && isPlain && !track.wholes && !track.isProminent;
  return [...strokes, { line, colour, weight: isPlain ? weight : weight / 2, opacity: track.isProminent ? 1 : 0.85, ends: true, dots, prominent }];
}

function addBadge(place, number, colour, layer, pane) {
  const badge = element("span", "badge", number);
  badge.style.background = colour;
  const icon = L.divIcon({ html: badge, className: "", iconSize: [18, 18] });
  L.marker(place, { icon, pane, interactive: false, keyboard: false }).addTo(layer);
}

function addMarks({ marks = [], line, colour }, layer, pane) {
  for (const { index, stop } of marks) addBadge(line.latLng(index), stop, colour, layer, pane);
}

// For `compare`. It also tells each of the two tracks which link each of its points has.
function strokesOfLinks(links, [a, b]) {
  return links.map((link) => {
    if (link.kind !== "b_to_a") (a.links ??= [])[link.a_index] = link;
    if (link.kind !== "a_to_b") (b.links ??= [])[link.b_index] = link;
    const [fromX, toX] = [a.line.x[link.a_index], b.line.x[link.b_index]];
    const line = new Line([fromX, toX + Math.round(fromX - toX)], [a.line.y[link.a_index], b.line.y[link.b_index]]);
    const decides = link.a_index === a.deciding_a_index && link.b_index === a.deciding_b_index;
    return { line, colour: decides ? "#000" : "#777", weight: decides ? 3 : 1, dashes: link.kind === "mismatch" && [2, 5], prominent: decides };
  });
}

// The first of the list lie on top, but small clusters lie on large ones, which would hide them. Grey tracks lie under
// all others, and prominent tracks over them.
function drawScene(tracks, links) {
  const withDots = tracks.reduce((sum, { line }) => sum + (line?.count ?? 0), 0) <= MOST_DOTS;
  const backdrop = new Set(tracks.flatMap(({ wholes = [] }) => wholes.map(({ line }) => line)));
  const medoids = new Set(tracks.filter(isMedoid).slice(0, MOST_PROMINENT_MEDOIDS));
  for (const track of tracks) track.isProminent = medoids.has(track);
  const heightOf = (track) => (isAsked(track) || track.isProminent ? 2 : track.colour === NO_COLOUR ? 0 : 1);
  const upward = (tracks[0]?.role === "member" ? [...tracks] : [...tracks].reverse()).sort((one, other) => heightOf(one) - heightOf(other));
  const answers = upward.flatMap((track) => strokesOf(track, { isPicked: false, withDots }));
  // In `compare`, the two tracks keep their weight however many links there are.
  if (links.length > 0) for (const stroke of answers) stroke.prominent = true;
  scene.show([...[...backdrop].map((line) => ({ line, colour: "#8c8c8c", weight: 1, opacity: 0.6 })), ...strokesOfLinks(links, tracks), ...answers]);
  sceneBadges.clearLayers();
  for (const track of tracks) {
    if (track.role === "stop") addBadge(track.line.latLng(0), track.stop, track.colour, sceneBadges, "markerPane");
  }
  for (const track of tracks.filter(({ marks }) => marks).slice(0, MOST_HITS_WITH_MARKS)) addMarks(track, sceneBadges, "scene");
}

// Draws a track again, and what was asked, while the scene fades. With null it only ends the fading.
function drawEmphasis(chosen, asked) {
  const picked = chosen ? [...asked.filter((track) => track !== chosen), chosen] : [];
  emphasis.show(picked.flatMap((track) => strokesOf(track, { isPicked: true, withDots: track.line?.count <= MOST_DOTS / 10 })));
  emphasisBadges.clearLayers();
  if (chosen) addMarks(chosen, emphasisBadges, "markerPane");
  map.getPane("scene").style.opacity = chosen ? FADED : 1;
}

function fitView(tracks) {
  const { left, top, right, bottom } = boxRound(tracks.flatMap(linesOfAnswer).map(({ box }) => box));
  if (left > right) return;
  map.fitBounds([latLngAt(left, bottom), latLngAt(right, top)], { padding: [40, 40], maxZoom: 17, animate: false });
}
