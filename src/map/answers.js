// What the page adds for the answers of passes, meet, search and topk --part. page.js follows this file.
"use strict";

// These trajectories are drawn faintly behind the answers, and are not listed.
const BACKDROP_ROLES = ["passer", "party_a", "party_b"];
const PARTY_COLOURS = ["#1f78b4", "#ff7f00"];
const MOST_HITS_WITH_MARKS = 20;

// A meeting and a stop are single points, whose positions are among their properties.
function asShape(feature) {
  if (feature.role !== "meeting" && feature.role !== "stop") return feature;
  const id = feature.role === "stop" ? feature.text : `${feature.a} and ${feature.b}`;
  return { ...feature, id, lat: [feature.lat], lon: [feature.lon] };
}

// The part of a placed trajectory that lies between two times.
function placesDuring({ places, coordTimes }, start, end) {
  const times = coordTimes.map(Date.parse);
  const at = (time) => {
    const next = times.findIndex((own) => own >= time);
    if (next <= 0) return places.at(next);
    const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
    const [from, to] = [places[next - 1], places[next]];
    return L.latLng(from.lat + share * (to.lat - from.lat), from.lng + share * (to.lng - from.lng));
  };
  return [at(start), ...places.filter((_, i) => times[i] > start && times[i] < end), at(end)];
}

// Gives each answer the `wholes` that it is a part of, the `stretches` to pick out on them, and the `marks` of its
// stops. The features come in order, so an answer belongs to the latest trajectory of each role.
function linkAnswers(placed) {
  const latest = {};
  for (const shape of placed) {
    latest[shape.role] = shape;
    if (shape.role === "pass") shape.wholes = [latest.passer];
    if (shape.role === "matched") (latest.hit.marks ??= []).push(shape);
    if (shape.role === "match" && "from_index" in shape) {
      shape.stretches = [shape.places.slice(shape.from_index, shape.to_index + 1)];
    }
    if (shape.role === "meeting") {
      shape.wholes = [latest.party_a, latest.party_b];
      shape.stretches = shape.wholes.map((whole) => placesDuring(whole, Date.parse(shape.start), Date.parse(shape.end)));
    }
  }
}

function drawNumber(place, number, colour, layer, pane) {
  const badge = element("span", "badge", number);
  badge.style.background = colour;
  const icon = L.divIcon({ html: badge, className: "", iconSize: [18, 18] });
  L.marker(place, { icon, pane, interactive: false, keyboard: false }).addTo(layer);
}

// `style` is that of the answer's own line.
function drawAnswer(track, layer, style, isPicked) {
  const colourOfSide = (side) => (isPicked && track.role === "meeting" ? PARTY_COLOURS[side] : track.colour);
  for (const [side, whole] of isPicked ? (track.wholes ?? []).entries() : []) {
    L.polyline(whole.places, { ...style, color: colourOfSide(side), weight: 1.5 }).addTo(layer);
  }
  for (const [side, stretch] of (track.stretches ?? []).entries()) {
    L.polyline(stretch, { ...style, color: colourOfSide(side), weight: isPicked ? 6 : 4, opacity: 0.85 }).addTo(layer);
  }
  const pane = isPicked ? "upper" : "overlayPane";
  if (track.role === "stop") drawNumber(track.places[0], track.stop, track.colour, layer, "markerPane");
  for (const mark of isPicked || track.rank <= MOST_HITS_WITH_MARKS ? (track.marks ?? []) : []) {
    drawNumber(track.places[mark.index], mark.stop, track.colour, layer, pane);
  }
}

// The places that the view should hold when an answer is picked.
function placesOfAnswer(track) {
  if (track.marks) return track.marks.map(({ index }) => track.places[index]);
  return track.role === "match" && track.stretches ? track.stretches[0] : [track.places, ...(track.stretches ?? [])].flat();
}

function durationText(seconds) {
  if (seconds === null) return "";
  const [unit, size] = seconds < 120 ? ["s", 1] : seconds < 7200 ? ["min", 60] : seconds < 172800 ? ["h", 3600] : ["d", 86400];
  return `${(seconds / size).toLocaleString("en", { maximumFractionDigits: 1 })} ${unit}`;
}

const toTheSecond = (time) => time?.replace(/\.\d+/, "");

// The lines that stand below an answer in the list.
function answerLines(track) {
  if (track.role === "pass") return [toTheSecond(track.enter_time), track.direction === "opposite" && "the opposite way"];
  if (track.role === "meeting") return [toTheSecond(track.start), `${Math.round(track.min_distance_m)} m apart at the closest`];
  if (track.role === "match" && track.stretches) return [`points ${track.from_index} to ${track.to_index}`];
  return (track.marks ?? []).map(({ stop, index }) => `${stop}: ${track.coordText?.[index] || track.coordKeywords?.[index] || `point ${index}`}`);
}

function answerTitle(shapes) {
  const counted = (role, one, many) => {
    const count = shapes.filter((shape) => shape.role === role).length;
    return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
  };
  const [{ role, id } = {}] = shapes;
  if (role === "route") return `${counted("pass", "pass", "passes")} along ${id === "route" ? "the route" : id}`;
  if (role === "meeting") return counted("meeting", "meeting", "meetings");
  return role === "stop" || role === "hit" ? `${counted("hit", "trajectory", "trajectories")} with these stops` : null;
}
