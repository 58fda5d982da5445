// Handles on the data's points, by which they are dragged, added and removed.

const NUDGE = 0.02; // of the frame, for each press of an arrow key
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const TURNS = { PageDown: 1, PageUp: -1 };

// A row is [x, y], or [x1, x2, y]. Its first two numbers are its place on the chart.
const points = {
  rows: null, // null where they cannot be edited
  current: 0, // the one that the keyboard moves, and whose y a new point in the plane takes
  dragging: false,
  edited() {}, // is told the new rows

  draw() {
    const chart = viewer.charts.fit;
    const svg = part("hypothesis").querySelector(".chart");
    svg.classList.toggle("editable", Boolean(this.rows));
    part("handles").hidden = part("hint").hidden = !this.rows;
    if (!this.rows) return svg.removeAttribute("tabindex");
    svg.tabIndex = 0;
    this.current = Math.min(this.current, this.rows.length - 1);
    // The handles outlast a drawing, as a touch ends if its element goes.
    const layer = part("handles");
    while (layer.children.length > this.rows.length) layer.lastChild.remove();
    this.rows.forEach(([x, y], i) => {
      const handle = layer.children[i] ?? add(layer, "div", { "data-row": i });
      handle.className = i === this.current ? "current" : "";
      handle.style.translate = `${chart.left + chart.x(x)}px ${chart.top + chart.y(y)}px`;
    });
  },

  change(rows) {
    this.rows = rows;
    this.edited(rows);
    this.draw();
  },

  // The current row, at another place.
  placed(place) {
    const rounded = place.map((value) => Number(value.toPrecision(7)));
    return [...rounded, ...this.rows[this.current].slice(2)];
  },

  move(place) {
    this.change(this.rows.with(this.current, this.placed(place)));
  },

  insert(place) {
    const row = this.placed(place);
    this.current = this.rows.length;
    this.change([...this.rows, row]);
  },

  remove() {
    if (this.rows.length > 1) this.change(this.rows.toSpliced(this.current, 1));
  },

  nudged([right, up]) {
    const { xRange, yRange } = viewer.charts.fit;
    const [x, y] = this.rows[this.current];
    const step = (value, by, [low, high]) => {
      return by ? Math.max(low, Math.min(value + by * NUDGE * (high - low), high)) : value;
    };
    return [step(x, right, xRange), step(y, up, yRange)];
  },
};

function listenToPoints(svg, handles) {
  let start;
  svg.addEventListener("click", (event) => {
    if (points.rows) points.insert(viewer.charts.fit.valuesAt(event));
  });
  handles.addEventListener("pointerdown", (event) => {
    start = event;
    points.current = Number(event.target.dataset.row);
    event.target.setPointerCapture(event.pointerId);
    points.draw();
  });
  handles.addEventListener("pointermove", (event) => {
    if (!start) return;
    const distance = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY);
    points.dragging ||= distance > 3;
    if (points.dragging) points.move(viewer.charts.fit.valuesAt(event));
  });
  handles.addEventListener("lostpointercapture", () => ([start, points.dragging] = [null, false]));
  handles.addEventListener("dblclick", () => points.remove());
  svg.addEventListener("keydown", (event) => {
    const { key } = event;
    if (key in ARROWS) points.move(points.nudged(ARROWS[key]));
    else if (key === "Enter") points.insert(points.nudged([1, 1]));
    else if (key === "Delete" || key === "Backspace") points.remove();
    else if (key in TURNS) {
      points.current = (points.current + TURNS[key] + points.rows.length) % points.rows.length;
      points.draw();
    } else return;
    event.preventDefault();
  });
}

listenToPoints(
  part("hypothesis").querySelector(".chart"),
  add(part("hypothesis"), "div", { id: "handles" }),
);
