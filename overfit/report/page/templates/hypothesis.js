// The hypothesis at one point of the sweep. A sketch's lists are numbers into `sweep.shared`.

const PALETTE = [
  [0, 114, 178], [213, 94, 0], [0, 158, 115], [204, 121, 167], [230, 159, 0],
  [86, 180, 233], [120, 94, 240], [140, 86, 75], [110, 120, 130], [160, 160, 20],
];
const PIXELS = 200; // along each side of a painted plane

// `earlier` are other samples' lines, whose fits at this place are drawn faintly.
function drawHypothesis(figure, { sweep, line, earlier = [], frame }, point) {
  const place = line.axis.at[point];
  const own = sketchNear({ sweep, line }, place);
  if (!own) {
    const blank = { range: [0, 1], title: "" };
    const chart = new Chart(figure, blank, blank);
    chart.frame.replaceChildren();
    add(chart.frame, "text", { y: chart.height / 2 }, "No fit was saved with these settings.");
    return chart;
  }
  const others = earlier.map((other) => sketchNear(other, place)).filter(Boolean);
  const draw = { curve: drawCurve, regions: drawRegions, weights: drawWeights }[own.kind];
  const chart = draw(figure, own, others, frame ?? own);
  if (others.length) chart.explain("earlier fits", "stroke earlier");
  if (own.point !== point) {
    const { prefix, names } = line.axis;
    const note = add(chart.legend, "span", { class: "note" });
    notated(note, `nearest saved fit: ${prefix}`);
    note.append(names[own.point]);
  }
  return chart;
}

function sketchNear({ sweep, line }, place) {
  const point = nearest(line, place, Object.keys(line.sketches).map(Number));
  return point === undefined ? null : { ...line.sketches[point], sweep, point };
}

function unpacked({ shared, steps }, list, [low, high]) {
  const value = (step) => (step === null ? null : low + ((high - low) * step) / steps);
  return (shared[list] ?? []).map(value);
}

function drawCurve(figure, sketch, others, frame) {
  const { sweep, rows } = sketch;
  const across = { range: frame.x, title: sweep.inputs[0] };
  const chart = new Chart(figure, across, { range: frame.y, title: sweep.target });
  const draw = ({ sweep, grid, x, y }, list, style) => {
    chart.line(unpacked(sweep, grid, x), unpacked(sweep, list, y), `stroke ${style}`);
  };
  for (const list of sketch.fan) draw(sketch, list, "fan");
  for (const other of others) draw(other, other.fit, "earlier");
  for (const [name, words] of Object.entries({ target: "target", mean: "mean fit", fit: "fit" })) {
    if (sketch[name] === null) continue;
    draw(sketch, sketch[name], name);
    chart.explain(words, `stroke ${name}`);
  }
  if (sketch.fan.length) chart.explain("other trials", "stroke fan");
  if (rows) {
    chart.explain("data", "dot rows");
    drawRows(chart, unpacked(sweep, rows.x, sketch.x), unpacked(sweep, rows.y, sketch.y), sketch);
  }
  return chart;
}

function drawRows(chart, xs, ys, { sweep, rows }) {
  const held = sweep.shared[rows.held];
  const radius = xs.length > 100 ? 0.2 : 0.32;
  if (held.includes(1)) chart.explain("held out", "dot rows hollow");
  return xs.map((x, i) => chart.dot(x, ys[i], held[i] ? "rows hollow" : "rows", radius));
}

function drawWeights(figure, sketch, others, frame) {
  const terms = sketch.sweep.shared[sketch.terms];
  const across = { range: [-0.5, terms.length - 0.5], title: "term", names: terms };
  const chart = new Chart(figure, across, { range: frame.y, title: sketch.title });
  const weights = ({ sweep, fit, y }) => unpacked(sweep, fit, y).map((weight) => weight ?? 0);
  chart.explain("weights of one fit, without the bias", "stroke fit");
  weights(sketch).forEach((top, i) => {
    const xs = [i - 0.38, i - 0.38, i + 0.38, i + 0.38];
    add(chart.line(xs, [0, top, top, 0], "bar fit"), "title", {}, terms[i]);
  });
  for (const other of others) {
    weights(other).forEach((y, i) => chart.line([i - 0.45, i + 0.45], [y, y], "stroke earlier"));
  }
  return chart;
}

function drawRegions(figure, sketch, others, frame) {
  const { sweep, rows } = sketch;
  const [across, up] = [frame.x, frame.y].map((range, i) => ({ range, title: sweep.inputs[i] }));
  const chart = new Chart(figure, across, up);
  if (sketch.fit !== null) {
    const [x, y] = [chart.x(sketch.x[0]), chart.y(sketch.y[1])];
    const box = { x, y, width: chart.x(sketch.x[1]) - x, height: chart.y(sketch.y[0]) - y };
    add(chart.inside, "image", { ...box, href: painted(sketch), preserveAspectRatio: "none" });
  }
  for (const other of others) drawBoundary(chart, other, "earlier");
  if (sweep.classes.length || others.length) drawBoundary(chart, sketch, "boundary");
  const names = sweep.classes.length ? sweep.classes : ["low", "high"];
  names.slice(0, PALETTE.length).forEach((name, i) => {
    tint(chart.explain(`${sweep.target}: ${name}`, "dot").mark, PALETTE[i]);
  });
  if (rows) {
    const [xs, ys] = [unpacked(sweep, rows.x1, sketch.x), unpacked(sweep, rows.x2, sketch.y)];
    const dots = drawRows(chart, xs, ys, sketch);
    dots.forEach((dot, i) => tint(dot, PALETTE[classOf(sweep, sweep.shared[rows.y][i])]));
  }
  return chart;
}

function tint(element, colour) {
  element.style.setProperty("--colour", `rgb(${colour})`);
}

// Among many classes each step is a class. Otherwise the middle step parts two.
const manyClasses = (sweep) => sweep.classes.length > 2;

function classOf(sweep, step) {
  return manyClasses(sweep) ? step % PALETTE.length : Number(step > sweep.steps / 2);
}

// The square grid in its classes' colours, as the address of an image.
function painted({ sweep, fit }) {
  const image = new ImageData(PIXELS, PIXELS);
  // Classes have a sharp boundary, so even an unsure one keeps some colour.
  const faintest = sweep.classes.length ? 25 : 0;
  for (let pixel = 0; pixel < PIXELS ** 2; pixel++) {
    const [row, column] = [Math.floor(pixel / PIXELS) + 0.5, (pixel % PIXELS) + 0.5];
    const step = stepAt(sweep, sweep.shared[fit], column / PIXELS, 1 - row / PIXELS);
    const sure = manyClasses(sweep) ? 0.6 : Math.min(Math.abs((2 * step) / sweep.steps - 1), 1);
    image.data.set(PALETTE[classOf(sweep, step)], 4 * pixel);
    image.data[4 * pixel + 3] = faintest + (85 - faintest) * sure;
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: PIXELS, height: PIXELS });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}

// The grid's value at (u, v) in [0, 1)²: interpolated, or among many classes the nearest.
function stepAt(sweep, grid, u, v) {
  const side = Math.sqrt(grid.length);
  const [x, y] = [u * (side - 1), v * (side - 1)];
  if (manyClasses(sweep)) return grid[Math.round(x) * side + Math.round(y)];
  const corner = Math.floor(x) * side + Math.floor(y);
  const along = (start) => grid[start] + (grid[start + 1] - grid[start]) * (y % 1);
  return along(corner) + (along(corner + side) - along(corner)) * (x % 1);
}

// Marching squares: in each cell, the places where its edges change class are joined at their mean.
function drawBoundary(chart, { sweep, fit, x, y }, style) {
  const grid = sweep.shared[fit] ?? [];
  const side = Math.sqrt(grid.length);
  const crossing = ([from, to]) => {
    if (classOf(sweep, grid[from]) === classOf(sweep, grid[to])) return [];
    const rise = grid[to] - grid[from];
    const share = manyClasses(sweep) ? 0.5 : (sweep.steps / 2 - grid[from]) / rise;
    const [column, row] = [Math.floor(from / side), from % side];
    return [to === from + 1 ? [column, row + share] : [column + share, row]];
  };
  const [xs, ys] = [[], []];
  const within = ([low, high], index) => low + ((high - low) * index) / (side - 1);
  for (let corner = 0; corner < grid.length - side; corner++) {
    if (corner % side === side - 1) continue;
    const [a, b, c, d] = [corner, corner + 1, corner + side, corner + side + 1];
    const ends = [[a, b], [c, d], [a, c], [b, d]].flatMap(crossing);
    const middle = [0, 1].map((i) => ends.reduce((sum, end) => sum + end[i], 0) / ends.length);
    for (const end of ends) {
      xs.push(within(x, end[0]), within(x, middle[0]), null);
      ys.push(within(y, end[1]), within(y, middle[1]), null);
    }
  }
  chart.line(xs, ys, `stroke ${style}`);
}
