// Paints strokes on a canvas that moves with the map. Lines are simplified for the zoom, and a large job is spread
// over many frames, so the map answers the user all the while.
//
// A stroke has a `line`, a `colour` and a `weight` in pixels, and may have an `opacity` and `dashes`. With `ends` it
// gets a ring at its first point and arrows along it, and with `dots` a dot at each point. If many strokes are in
// view, those that are not `prominent` become plain thin lines.

const MARGIN = 0.15; // of the view, painted beyond each of its edges
const TOLERANCE_PIXELS = 0.5;
const MOST_WITH_ARROWS = 120;
const MOST_AT_FULL_WEIGHT = 400;
const PIXELS_BETWEEN_ARROWS = 140;
const SHORTEST_WITH_ARROW_PIXELS = 28;
const FRAME_MS = 12;
const POINTS_BETWEEN_LOOKS_AT_THE_CLOCK = 20000;

// One painting of a box of the map's plane, at `scale` pixels for the world.
class Sheet {
  constructor(box, scale) {
    const [width, height] = [(box.right - box.left) * scale, (box.bottom - box.top) * scale];
    const canvas = Object.assign(element("canvas", ""), { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "round";
    Object.assign(this, { box, scale, width, height, canvas, pen, paintedPoints: 0 });
  }

  // Calls `visit` with the two ends, in pixels, of each step of the simplified line that may cross the sheet.
  eachStep({ x, y, weights, count }, tolerancePixels, visit) {
    const { box: { left, top }, scale, width, height } = this;
    const tolerance = tolerancePixels / scale;
    let fromX = 0;
    let fromY = 0;
    let fromSides = 0;
    for (let i = 0; i < count; i++) {
      if (weights[i] < tolerance) continue;
      const toX = (x[i] - left) * scale;
      const toY = (y[i] - top) * scale;
      const sides = (toX < 0 ? 1 : toX > width ? 2 : 0) | (toY < 0 ? 4 : toY > height ? 8 : 0);
      if (i > 0 && (sides & fromSides) === 0) visit(fromX, fromY, toX, toY);
      fromX = toX;
      fromY = toY;
      fromSides = sides;
    }
  }

  paintLine(line, weight, tolerancePixels) {
    const { pen } = this;
    let lastX = NaN;
    let lastY = NaN;
    pen.lineWidth = weight;
    pen.beginPath();
    this.eachStep(line, tolerancePixels, (fromX, fromY, toX, toY) => {
      if (fromX !== lastX || fromY !== lastY) pen.moveTo(fromX, fromY);
      pen.lineTo((lastX = toX), (lastY = toY));
      this.paintedPoints++;
    });
    pen.stroke();
  }

  // Arrows follow a coarser line, so that a wobble does not turn them.
  paintArrows(line, size) {
    const { pen } = this;
    let length = 0;
    this.eachStep(line, 3, (fromX, fromY, toX, toY) => (length += Math.hypot(toX - fromX, toY - fromY)));
    if (length < SHORTEST_WITH_ARROW_PIXELS) return;
    const gap = Math.max(PIXELS_BETWEEN_ARROWS, length / 1000);
    let ahead = Math.min(length, gap) / 2;
    pen.beginPath();
    this.eachStep(line, 3, (fromX, fromY, toX, toY) => {
      const step = Math.hypot(toX - fromX, toY - fromY);
      const [dx, dy] = [((toX - fromX) / step) * size, ((toY - fromY) / step) * size];
      for (; ahead < step; ahead += gap) {
        const [x, y] = [fromX + ((toX - fromX) * ahead) / step, fromY + ((toY - fromY) * ahead) / step];
        pen.moveTo(x + dx, y + dy);
        pen.lineTo(x - dx - 0.8 * dy, y - dy + 0.8 * dx);
        pen.lineTo(x - dx / 2, y - dy / 2);
        pen.lineTo(x - dx + 0.8 * dy, y - dy - 0.8 * dx);
      }
      ahead -= step;
    });
    pen.fill();
  }

  paintDisc(line, index, radius) {
    this.pen.beginPath();
    this.pen.arc((line.x[index] - this.box.left) * this.scale, (line.y[index] - this.box.top) * this.scale, radius, 0, 2 * Math.PI);
    this.pen.fill();
  }

  // `company` is the number of strokes in view.
  paint({ line, colour, weight, opacity = 0.85, dashes, ends, dots, prominent }, company) {
    const { pen } = this;
    const isThin = !prominent && company > MOST_AT_FULL_WEIGHT;
    pen.strokeStyle = pen.fillStyle = colour;
    pen.globalAlpha = isThin ? Math.max(0.3, opacity * (MOST_AT_FULL_WEIGHT / company) ** 0.25) : opacity;
    if (dashes) pen.setLineDash(dashes);
    // Browsers draw a line of one device pixel far faster than any wider line.
    this.paintLine(line, isThin ? 1 / devicePixelRatio : weight, isThin ? 2 * TOLERANCE_PIXELS : TOLERANCE_PIXELS);
    if (dashes) pen.setLineDash([]);
    if (isThin) {
      const { left, top, right, bottom } = line.box;
      if (Math.max(right - left, bottom - top) * this.scale < 3) this.paintDisc(line, 0, 1.5);
      return;
    }
    pen.globalAlpha = 1;
    for (let i = 1; dots && i < line.count; i++) this.paintDisc(line, i, weight / 2 + 1.5);
    if (!ends) return;
    if (prominent || company <= MOST_WITH_ARROWS) this.paintArrows(line, weight + 3);
    this.paintDisc(line, 0, weight + 3);
    pen.fillStyle = "#fff";
    this.paintDisc(line, 0, weight + 1);
  }

  // A canvas puts off its work until it is read, and until then the clock would not show the cost.
  flush() {
    this.pen.getImageData(0, 0, 1, 1);
  }
}

class Painter {
  constructor(map, pane, zIndex) {
    map.createPane(pane).style.zIndex = zIndex;
    Object.assign(this, { map, pane, strokes: [], sheet: null, overlay: null, frame: null });
    map.on("movestart", () => this.stop());
    map.on("moveend", () => this.repaint());
  }

  get isBusy() {
    return this.frame !== null;
  }

  // Later strokes lie on top.
  show(strokes) {
    this.strokes = strokes;
    this.overlay?.remove();
    this.overlay = null;
    this.repaint();
  }

  stop() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
  }

  newSheet() {
    const scale = this.map.options.crs.scale(this.map.getZoom());
    const { min, max } = this.map.getPixelBounds();
    const margin = max.subtract(min).multiplyBy(MARGIN).round();
    const [left, right] = [(min.x - margin.x) / scale, (max.x + margin.x) / scale];
    const [top, bottom] = [Math.max(0, (min.y - margin.y) / scale), Math.min(1, (max.y + margin.y) / scale)];
    return (bottom - top) * scale >= 1 && right > left ? new Sheet({ left, top, right, bottom }, scale) : null;
  }

  // Leaflet's overlay for SVG takes any element, and moves and scales it with the map.
  display({ canvas, box }) {
    if (this.overlay?.getElement() === canvas) return;
    this.overlay?.remove();
    const corners = [latLngAt(box.left, box.bottom), latLngAt(box.right, box.top)];
    this.overlay = L.svgOverlay(canvas, corners, { pane: this.pane }).addTo(this.map);
  }

  // The last painting stays until this one is whole. If there is none, this one is seen as it grows.
  repaint() {
    this.stop();
    const sheet = (this.sheet = this.strokes.length > 0 ? this.newSheet() : null);
    if (!sheet) return;
    const inView = this.strokes.filter(({ line }) => overlap(line.box, sheet.box));
    let next = 0;
    const paintSome = () => {
      const deadline = performance.now() + FRAME_MS;
      while (next < inView.length && performance.now() < deadline) {
        for (let points = 0; next < inView.length && points < POINTS_BETWEEN_LOOKS_AT_THE_CLOCK; next++) {
          sheet.paint(inView[next], inView.length);
          points += inView[next].line.count + 50;
        }
        if (next < inView.length) sheet.flush();
      }
      this.frame = next < inView.length ? requestAnimationFrame(paintSome) : null;
      if (!this.isBusy || !this.overlay) this.display(sheet);
    };
    paintSome();
  }
}
