// The rows of the list, and the words by which the search box finds them.

const ROWS_AT_ONCE = 200;

// As in "5.7 km · 2024-05-13 08:41 UTC · 7.6 h".
function factsOf({ role, points }) {
  if (role === "pair" || role === "meeting" || role === "stop") return "";
  if (!points) return "not stored, so not drawn";
  const span = role === "pass" ? null : points.span;
  const seconds = span ? (span[1] - span[0]) / 1000 : 0;
  return [lengthText(points.metres), span && minuteText(span[0]), seconds > 0 && durationText(seconds)].filter(Boolean).join(" · ");
}

function rowOf(track, { onPoint, onClick }) {
  const button = (track.button = Object.assign(element("button", ""), { title: track.id }));
  const rank = isRanked(track) ? track.rank : track.role.length === 1 ? track.role : "";
  button.append(element("span", "rank", rank), swatchOf(track.colour), element("span", "id", shortened(track.id)), element("span", "score", figureOf(track)));
  const row = element("li", "");
  const lines = [...answerLines(track).filter(Boolean), ...attributeLines(track)];
  row.append(button, element("div", "facts", factsOf(track)), ...lines.map((line) => Object.assign(element("div", "attribute", line), { title: line })));
  row.onmouseenter = button.onfocus = () => onPoint(track);
  row.onmouseleave = button.onblur = () => onPoint(null);
  row.onclick = () => onClick(track);
  return row;
}

// `handlers` get the track that the user points at, or null, and the track that the user clicks.
function fillList(tracks, handlers) {
  const list = byId("list");
  const listMore = () => {
    list.append(...tracks.slice(list.children.length, list.children.length + ROWS_AT_ONCE).map((track) => rowOf(track, handlers)));
    byId("more").hidden = list.children.length === tracks.length;
  };
  list.replaceChildren();
  list.scrollTop = 0;
  list.classList.toggle("ranked", tracks.some((track) => isRanked(track) || track.role === "a"));
  byId("more").onclick = listMore;
  listMore();
}

const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function wordsOf(track) {
  const { keywords = [], texts = [] } = track.points ?? {};
  const own = [track.id, track.label, track.words, track.role === "member" && clusterName(track.cluster), ...(track.attributes ?? []).map(([, text]) => text)];
  return folded([...own.filter((word) => word || word === 0), ...new Set(keywords), ...new Set(texts)].join("\n"));
}

// Returns a test for the tracks that have the phrase, whatever its case and accents.
function searchFor(phrase) {
  const wanted = folded(phrase.trim());
  return (track) => wanted === "" || (track.searchable ??= wordsOf(track)).includes(wanted);
}
