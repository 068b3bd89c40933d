// Ways to colour the tracks, and their legends.
//
// A colouring has a `name`. Unless it gives each track a colour of its own, it has a `valueFor` each track, which is
// null where the track has none. It is a ramp if it has `textOf` to spell its numbers, and else has categories.

const PALETTE = ["#d7191c", "#1f78b4", "#1a9641", "#ff7f00", "#7b3294", "#e7298a", "#00a6a6", "#a65628", "#b59b00", "#3b3b9e"];
const RAMP = [[232, 180, 20], [110, 190, 70], [30, 155, 138], [49, 104, 160], [80, 20, 120]];
const NO_COLOUR = "#b4b4b4";
const ASKED_COLOUR = "#111111";
const MOST_IN_LEGEND = 200;

const paletteColour = (number) => PALETTE[number] ?? `hsl(${(number * 137.508) % 360}, 70%, ${34 + (number % 3) * 9}%)`;

function rampColour(share) {
  const position = share * (RAMP.length - 1);
  const below = Math.min(Math.floor(position), RAMP.length - 2);
  return `rgb(${RAMP[below].map((from, i) => Math.round(from + (position - below) * (RAMP[below + 1][i] - from)))})`;
}

function attributeColourings(tracks) {
  const names = tracks.find(({ attributes }) => attributes)?.attributes.map(([name]) => name) ?? [];
  return names.map((name, column) => {
    const textOfTrack = ({ attributes }) => attributes?.[column][1] || null;
    const isNumeric = tracks.some(textOfTrack) && tracks.every((track) => !textOfTrack(track) || track.attributes[column][2]);
    if (!isNumeric) return { name, isAttribute: true, valueFor: textOfTrack, noValue: "no value" };
    const valueFor = (track) => textOfTrack(track) && Number(textOfTrack(track));
    return { name, isAttribute: true, valueFor, textOf: (value) => String(Number.isInteger(value) ? value : Number(value.toPrecision(6))) };
  });
}

// The first is the usual one.
function colouringsFor(tracks) {
  const [{ role } = {}] = tracks;
  const colourings = [];
  if (role === "member") {
    const valueFor = ({ cluster }) => (cluster === NOISE ? null : cluster);
    colourings.push({ name: "cluster", valueFor, noValue: clusterName(NOISE), nameOf: clusterName, isNumbered: true });
  }
  if (role === "labelled") {
    colourings.push({ name: "label", valueFor: ({ label }) => (label === null ? null : labelName(label)), noValue: labelName(null) });
    colourings.push({ name: "confidence", valueFor: ({ confidence }) => confidence ?? null, textOf: (share) => `${numberText(100 * share)}%` });
  }
  colourings.push({ name: tracks.some(isRanked) ? "rank" : tracks.some(hasTwoParties) ? role : "trajectory" });
  if (tracks.some((track) => isRanked(track) || track.role === "pair")) {
    colourings.push({ name: "score", valueFor: ({ score }) => (typeof score === "number" ? score : null), textOf: (score) => scoreText(score, settings.measure?.unit) });
  }
  if (tracks.length > 2 && !tracks.some(hasTwoParties)) colourings.push({ name: "length", valueFor: ({ points }) => points.metres, textOf: lengthText });
  return [...colourings, ...attributeColourings(tracks)];
}

// A result may have renamed the attribute, as `a_type` or `attribute_score`.
function colouringNamed(colourings, wanted) {
  const named = (name, among) => among.find((colouring) => colouring.name.toLowerCase() === name.toLowerCase());
  const attributes = colourings.filter(({ isAttribute }) => isAttribute);
  return ["", "attribute_", "a_"].map((prefix) => named(prefix + wanted, attributes)).find(Boolean) ?? named(wanted, colourings);
}

// Colours go by rank, so a few extreme values do not leave all the others alike.
function colourByRamp(tracks, { valueFor, textOf }) {
  const sorted = Float64Array.from(tracks.map(valueFor).filter((value) => value !== null)).sort();
  const ranks = new Map(); // of each value, its first and its last
  sorted.forEach((value, rank) => ranks.set(value, [ranks.get(value)?.[0] ?? rank, rank]));
  const middleRank = (value) => (ranks.get(value)[0] + ranks.get(value)[1]) / 2;
  const [lowest, highest] = sorted.length > 0 ? [middleRank(sorted[0]), middleRank(sorted.at(-1))] : [];
  const shareOf = (value) => (highest > lowest ? (middleRank(value) - lowest) / (highest - lowest) : 0.5);
  for (const track of tracks) track.colour = valueFor(track) === null ? NO_COLOUR : rampColour(shareOf(valueFor(track)));
  const legend = [];
  if (sorted.length > 0) {
    const [bar, ticks] = [element("div", "ramp"), element("div", "ticks")];
    const middle = sorted[(sorted.length - 1) >> 1];
    // The bar is stretched so that the median's colour is in its middle, over the median.
    const [low, median, high] = [sorted[0], middle, sorted.at(-1)].map(shareOf);
    const shares = [low, (low + median) / 2, median, (median + high) / 2, high];
    bar.style.background = `linear-gradient(to right, ${shares.map(rampColour)})`;
    ticks.append(...[sorted[0], middle, sorted.at(-1)].map((value) => element("span", "", textOf(value))));
    legend.push(bar, ticks);
  }
  if (sorted.length < tracks.length) legend.push(legendEntry("div", NO_COLOUR, "no value", tracks.length - sorted.length));
  return legend;
}

function legendEntry(tag, colour, name, count) {
  const entry = Object.assign(element(tag, "entry"), { title: name });
  entry.append(swatchOf(colour), element("span", "name", shortened(name, 60)), element("span", "count", numberText(count)));
  return entry;
}

// The largest category comes first, unless they are numbered. A click on its entry passes its tracks to `isolate`,
// and a second click passes null.
function colourByCategory(tracks, { valueFor, nameOf = String, noValue, isNumbered }, isolate) {
  const members = new Map();
  for (const track of tracks) (members.get(valueFor(track)) ?? members.set(valueFor(track), []).get(valueFor(track))).push(track);
  const values = [...members.keys()].filter((value) => value !== null);
  const counts = new Map([...members].map(([value, its]) => [value, its.reduce((sum, { standsFor }) => sum + (standsFor ?? 1), 0)]));
  const countOf = (value) => counts.get(value);
  values.sort((a, b) => (isNumbered ? a - b : countOf(b) - countOf(a) || (a < b ? -1 : 1)));
  const colours = new Map(values.map((value, position) => [value, paletteColour(isNumbered ? value : position)])).set(null, NO_COLOUR);
  for (const track of tracks) track.colour = colours.get(valueFor(track));
  const entries = [...values.slice(0, MOST_IN_LEGEND), ...(members.has(null) ? [null] : [])].map((value) => {
    const entry = legendEntry("button", colours.get(value), value === null ? noValue : nameOf(value), countOf(value));
    entry.setAttribute("aria-pressed", false);
    entry.onclick = () => {
      const isolates = entry.getAttribute("aria-pressed") === "false";
      for (const other of entries) other.setAttribute("aria-pressed", isolates && other === entry);
      isolate(isolates ? new Set(members.get(value)) : null);
    };
    return entry;
  });
  const others = values.length - MOST_IN_LEGEND;
  return others > 0 ? [...entries, element("div", "note", `and ${numberText(others)} more, which the search box finds`)] : entries;
}

// Gives each track its `colour`. Returns the elements of the legend.
function applyColouring(tracks, colouring, isolate) {
  tracks.forEach((track, position) => {
    track.colour = isAsked(track) ? ASKED_COLOUR : paletteColour(isRanked(track) ? track.rank - 1 : position);
  });
  if (!colouring.valueFor) return [];
  const answers = tracks.filter((track) => !isAsked(track));
  return colouring.textOf ? colourByRamp(answers, colouring) : colourByCategory(answers, colouring, isolate);
}
