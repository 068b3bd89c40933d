// What each role means for the page: what belongs to a feature, and what is said about it.

// These trajectories are drawn faintly behind the answers, and are not listed.
const BACKDROP_ROLES = ["passer", "party_a", "party_b"];
const NOISE = -1;

const isAsked = ({ role }) => role === "query" || role === "route" || role === "stop";
const isRanked = ({ role }) => role === "match" || role === "hit" || role === "outlier";
const isMedoid = ({ role, id, medoid }) => role === "member" && id === medoid;
const hasTwoParties = ({ role }) => role === "meeting" || role === "pair";

// The part of a trajectory's line that lies between two times.
function lineDuring({ line, points: { times } }, start, end) {
  const indexAt = (time) => {
    const next = times.findIndex((own) => own >= time);
    if (next <= 0) return next === 0 ? 0 : line.count - 1;
    return next - ((times[next] - time) / (times[next] - times[next - 1]) || 0);
  };
  return line.part(indexAt(start), indexAt(end));
}

// Gives each answer the `wholes` that it is a part of, the `stretches` to pick out on them, and the `marks` of its
// stops. The features come in order, so an answer belongs to the latest trajectory of each role.
function linkAnswers(shapes) {
  const latest = {};
  for (const shape of shapes) {
    latest[shape.role] = shape;
    if (shape.role === "pass") shape.wholes = [latest.passer];
    if (shape.role === "matched") (latest.hit.marks ??= []).push(shape);
    if (shape.role === "match" && "from_index" in shape) shape.stretches = [shape.line.part(shape.from_index, shape.to_index)];
    if (hasTwoParties(shape)) {
      shape.wholes = [latest.party_a, latest.party_b].filter(({ line }) => line);
      shape.stretches = shape.wholes.map((whole) =>
        shape.role === "pair" ? whole.line : lineDuring(whole, Date.parse(shape.start), Date.parse(shape.end)),
      );
    }
  }
}

// The lines that the view should hold for an answer.
function linesOfAnswer({ marks, line, stretches }) {
  return marks?.map(({ index }) => line.part(index, index)) ?? stretches ?? (line ? [line] : []);
}

const clusterName = (cluster) => (cluster === NOISE ? "noise" : `cluster ${cluster}`);
const labelName = (label) => (label === null ? "no label" : String(label));

// What stands to the right of an id in the list.
function figureOf(track) {
  if (isAsked(track)) return track.role;
  if (isRanked(track) || track.role === "pair") return scoreText(track.score, settings.measure?.unit);
  if (track.role === "member") return clusterName(track.cluster);
  if (track.role === "labelled") return typeof track.confidence === "number" ? `${numberText(100 * track.confidence)}%` : "";
  return durationText(track.duration_s ?? null);
}

// The lines that stand below an id in the list.
function answerLines(track) {
  if (track.role === "pass") return [toTheSecond(track.enter_time), track.direction === "opposite" && "the opposite way"];
  if (track.role === "meeting") return [toTheSecond(track.start), `${Math.round(track.min_distance_m)} m apart at the closest`];
  if (track.role === "member") return [isMedoid(track) && "the medoid: its cluster's most central member", track.words];
  if (track.role === "labelled") return [track.label === null ? labelName(null) : `label: ${track.label}`];
  if (track.role === "match") {
    return [track.stretches && `points ${track.from_index} to ${track.to_index}`, track.direction === "opposite" && "the opposite way"];
  }
  const { texts, keywords } = track.points ?? {};
  return (track.marks ?? []).map(({ stop, index }) => `${stop}: ${texts?.[index] || keywords?.[index] || `point ${index}`}`);
}

const attributeLines = ({ attributes = [] }) => attributes.filter(([, text]) => text).map(([name, text]) => `${name}: ${text}`);

function titleOf(tracks) {
  const [{ role, id } = {}, second] = tracks;
  const answers = tracks.filter((track) => !isAsked(track)).length;
  const trajectories = counted(answers, "trajectory", "trajectories");
  if (role === "query") return `Most similar to ${shortened(id)}`;
  if (role === "a") return `${shortened(id)} and ${shortened(second.id)}`;
  if (role === "route") return `${counted(answers, "pass", "passes")} along ${id === "route" ? "the route" : shortened(id)}`;
  if (role === "meeting") return counted(answers, "meeting", "meetings");
  if (role === "pair") return counted(answers, "similar pair", "similar pairs");
  if (role === "outlier") return counted(answers, "outlier", "outliers");
  if (role === "labelled") return `Labels for ${trajectories}`;
  if (role === "stop" || role === "hit") return `${trajectories} with these stops`;
  if (role !== "member") return trajectories;
  const clusters = new Set(tracks.map(({ cluster }) => cluster).filter((cluster) => cluster !== NOISE));
  const named = counted(clusters.size, "cluster", "clusters");
  return tracks[0].standsFor ? `The medoids of ${named}` : `${named} among ${trajectories}`;
}
