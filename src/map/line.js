// Lines on the plane of the map, where the world is a square of side 1 whose y grows southward.

const RADIANS = Math.PI / 180;
const EARTH_RADIUS_M = 6371008.8;
const LAST_LATITUDE = 85.0511287798;
const SIMPLIFIED_RUN = 1024; // bounds the worst case of simplifying, which is quadratic

const nearestTurn = (lon, to) => lon + 360 * Math.round((to - lon) / 360);
const xOf = (lon) => lon / 360 + 0.5;
const latLngAt = (x, y) => L.latLng(Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) / RADIANS, (x - 0.5) * 360);

function yOf(lat) {
  const sine = Math.sin(Math.max(-LAST_LATITUDE, Math.min(LAST_LATITUDE, lat)) * RADIANS);
  return 0.5 - Math.log((1 + sine) / (1 - sine)) / (4 * Math.PI);
}

const overlap = (a, b) => a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;

function boxRound(boxes) {
  const all = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const box of boxes) {
    all.left = Math.min(all.left, box.left);
    all.top = Math.min(all.top, box.top);
    all.right = Math.max(all.right, box.right);
    all.bottom = Math.max(all.bottom, box.bottom);
  }
  return all;
}

// Douglas and Peucker's rule for all scales at once. It weighs the points between `first` and `last`.
function weighPoints(x, y, weights, first, last, limit) {
  const dx = x[last] - x[first];
  const dy = y[last] - y[first];
  const inverse = 1 / (dx * dx + dy * dy || 1);
  let farthest = 0;
  let largest = 0;
  for (let i = first + 1; i < last; i++) {
    const px = x[i] - x[first];
    const py = y[i] - y[first];
    const along = (px * dx + py * dy) * inverse;
    const share = along < 0 ? 0 : along > 1 ? 1 : along;
    const squared = (px - share * dx) ** 2 + (py - share * dy) ** 2;
    if (squared > largest) {
      largest = squared;
      farthest = i;
    }
  }
  if (largest === 0) return;
  const weight = (weights[farthest] = Math.min(Math.sqrt(largest), limit));
  if (farthest - first > 1) weighPoints(x, y, weights, first, farthest, weight);
  if (last - farthest > 1) weighPoints(x, y, weights, farthest, last, weight);
}

class Line {
  constructor(x, y) {
    let [left, top, right, bottom] = [x[0], y[0], x[0], y[0]];
    for (let i = 1; i < x.length; i++) {
      if (x[i] < left) left = x[i];
      if (x[i] > right) right = x[i];
      if (y[i] < top) top = y[i];
      if (y[i] > bottom) bottom = y[i];
    }
    Object.assign(this, { x, y, count: x.length, box: { left, top, right, bottom }, knownWeights: null });
  }

  // Each step goes the short way, past 180° if need be, and the line's middle lies near the longitude `centre`.
  // The line takes over both arrays.
  static fromDegrees(lat, lon, centre) {
    let sum = lon[0];
    for (let i = 1; i < lon.length; i++) sum += lon[i] = nearestTurn(lon[i], lon[i - 1]);
    const shift = 360 * Math.round((centre - sum / lon.length) / 360);
    for (let i = 0; i < lon.length; i++) {
      lon[i] = xOf(lon[i] + shift);
      lat[i] = yOf(lat[i]);
    }
    return new Line(lon, lat);
  }

  // For each point, how far the line may stray before the point can be left out.
  get weights() {
    if (this.knownWeights) return this.knownWeights;
    const weights = new Float32Array(this.count);
    weights[0] = Infinity;
    for (let first = 0; first < this.count - 1; first += SIMPLIFIED_RUN) {
      const last = Math.min(first + SIMPLIFIED_RUN, this.count - 1);
      weights[last] = Infinity;
      weighPoints(this.x, this.y, weights, first, last, Infinity);
    }
    return (this.knownWeights = weights);
  }

  latLng(index) {
    return latLngAt(this.x[index], this.y[index]);
  }

  // The part between two indexes, which may have fractions.
  part(from, to) {
    const cut = (values) => {
      const at = (index) => values[Math.floor(index)] + (index % 1) * (values[Math.ceil(index)] - values[Math.floor(index)]);
      const kept = values.slice(Math.floor(from), Math.ceil(to) + 1);
      kept[0] = at(from);
      kept[kept.length - 1] = at(to);
      return kept;
    };
    return new Line(cut(this.x), cut(this.y));
  }
}

function metresAlong(lat, lon) {
  let angle = 0;
  for (let i = 1; i < lat.length; i++) {
    const across = Math.cos(lat[i] * RADIANS) * Math.cos(lat[i - 1] * RADIANS) * Math.sin(((lon[i] - lon[i - 1]) * RADIANS) / 2) ** 2;
    angle += 2 * Math.asin(Math.min(1, Math.sqrt(Math.sin(((lat[i] - lat[i - 1]) * RADIANS) / 2) ** 2 + across)));
  }
  return angle * EARTH_RADIUS_M;
}
