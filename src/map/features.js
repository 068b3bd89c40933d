// Reads the features that cli/format_html.c and python/trajdb/_features.py write.
//
// A feature has a role and the properties that docs/maps.md lists. It may have `attributes`, each of which is a
// name, a text, and whether that text is a number. Its points are packedLat, packedLon, packedTimes, coordKeywords
// and coordText. Of the features with one role and id, only the first need have the points. The last feature has
// the page's settings: `colour`, `tiles` and `measure`.

// Only the line is kept unpacked, since a page may have millions of points.
class Points {
  constructor({ packedLat, packedLon, packedTimes, coordKeywords, coordText }) {
    Object.assign(this, { packedLat, packedLon, packedTimes, keywords: coordKeywords, texts: coordText });
  }

  get lat() {
    return unpackDegrees(this.packedLat);
  }

  get lon() {
    return unpackDegrees(this.packedLon);
  }

  // Empty if no point has a time.
  get times() {
    return unpackTimes(this.packedTimes ?? "");
  }

  get firstLon() {
    const LONGEST_NUMBER = 8;
    return unpackDegrees(this.packedLon.slice(0, LONGEST_NUMBER).padEnd(LONGEST_NUMBER + 1, "B"))[0];
  }

  get metres() {
    return (this.knownMetres ??= metresAlong(this.lat, this.lon));
  }

  // The first time and the last, or null.
  get span() {
    const times = this.times.filter((time) => !Number.isNaN(time));
    return times.length > 0 ? [times[0], times.at(-1)] : null;
  }

  lineNear(centre) {
    if (this.centre !== centre) Object.assign(this, { centre, line: Line.fromDegrees(this.lat, this.lon, centre) });
    return this.line;
  }
}

// A meeting and a stop are single points, whose positions are among their properties.
const onePoint = ({ lat, lon }) => ({
  lat: [lat],
  lon: [lon],
  times: [],
  firstLon: lon,
  lineNear: (centre) => Line.fromDegrees(Float64Array.of(lat), Float64Array.of(lon), centre),
});

// Gives each feature its `points`, where it has any, and an id. Each query or route starts a group.
function groupFeatures(features) {
  const groups = [];
  const known = new Map();
  for (const feature of features) {
    const { role } = feature;
    if (role === "query" || role === "route" || groups.length === 0) groups.push([]);
    if (role === "meeting" || role === "pair") feature.id = `${feature.a} and ${feature.b}`;
    // In a summary of clusters, each medoid stands for its whole cluster.
    if (role === "member" && !("id" in feature)) Object.assign(feature, { id: feature.medoid, standsFor: feature.size });
    if (role === "stop") feature.id = feature.text;
    const key = `${role} ${feature.id}`;
    if (feature.packedLat) known.set(key, new Points(feature));
    feature.points = role === "meeting" || role === "stop" ? onePoint(feature) : known.get(key);
    groups.at(-1).push(feature);
  }
  return groups;
}

function meanLongitude(features) {
  let east = 0;
  let north = 0;
  for (const { points } of features) {
    const angle = points.firstLon * RADIANS;
    east += Math.cos(angle);
    north += Math.sin(angle);
  }
  return Math.atan2(north, east) / RADIANS;
}

const features = JSON.parse(byId("features").textContent);
byId("features").remove();
const settings = features.pop();
const groups = groupFeatures(features);
