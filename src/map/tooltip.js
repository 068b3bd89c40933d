// Finds the point under the pointer, and tells its time and words.

const HOVER_PIXELS = 12;

// Of points equally near, it takes the first. Gives its `track` and its `index`, or null.
function pointNear({ lat, lng }, tracks) {
  const [atX, atY, reach] = [xOf(lng), yOf(lat), HOVER_PIXELS / map.options.crs.scale(map.getZoom())];
  const box = { left: atX - reach, top: atY - reach, right: atX + reach, bottom: atY + reach };
  let best = null;
  let least = reach * reach;
  for (const track of tracks.flatMap((listed) => (listed.role === "pair" ? listed.wholes : listed))) {
    if (!track.line || !overlap(track.line.box, box)) continue;
    const { x, y, count } = track.line;
    for (let index = 0; index < count; index++) {
      const squared = (x[index] - atX) ** 2 + (y[index] - atY) ** 2;
      if (squared >= least) continue;
      least = squared;
      best = { track, index };
    }
  }
  return best;
}

function describePoint({ track, index }) {
  const { points, role, id } = track;
  const link = track.links?.[index];
  const lines = [
    role === "meeting" || role === "stop" ? id : `${id}, point ${index + (role === "pass" ? track.from_index : 0)}`,
    track.closest_time,
    role === "member" && clusterName(track.cluster),
    role === "labelled" && answerLines(track)[0],
    ...attributeLines(track),
    timeText(points.times[index] ?? NaN),
    points.keywords?.[index],
    points.texts?.[index],
    `${points.lat[index]}, ${points.lon[index]}`,
    link && `${link.distance_m.toFixed(1)} m from point ${role === "a" ? link.b_index : link.a_index} of the other`,
    link?.shared_words && `shared: ${link.shared_words}`,
  ];
  const box = element("div", "");
  box.append(...lines.filter(Boolean).map((line) => element("div", "", line)));
  return box;
}

const tooltip = L.tooltip({ direction: "auto", offset: [8, 0] });

function showTooltip(point) {
  if (point) tooltip.setLatLng(point.track.line.latLng(point.index)).setContent(describePoint(point)).addTo(map);
  else tooltip.remove();
}
