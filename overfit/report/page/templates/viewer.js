// The two charts, the slider and the readout, whoever feeds them.

const PLAY_SECONDS = 6;

// A view is a `line` of a `sweep`. The live page adds a `mean` and `earlier` ones, each of the same
// form, and holds the charts' `range` and `frame` still.
const viewer = {
  view: null,
  point: 0,
  charts: {},
  moved() {}, // is told the axis's key and its new value
  drawn() {},

  // At the value that has this name or is nearest to it. Without one, at the choice.
  show(view, name) {
    const { line } = (this.view = view);
    part("viewer").hidden = false;
    part("slider").max = line.stops.length - 1;
    for (const id of ["slider", "play", "best"]) part(id).disabled = line.stops.length < 2;
    part("chosen").hidden = line.chosen === null || line.stops.length < 2;
    this.point = pointNamed(line, name) ?? line.chosen ?? line.best;
    this.draw();
  },

  moveTo(point) {
    const { key, names } = this.view.line.axis;
    this.point = point;
    this.moved(key, names[point]);
    this.draw();
  },

  draw() {
    const { view, point } = this;
    const { line } = view;
    part("slider").value = line.stops.indexOf(nearest(line, line.axis.at[point], line.stops));
    readOut(view, point);
    this.charts.errors = drawErrors(part("errors"), view, point);
    const figure = part("hypothesis");
    if (!figure.hidden) this.charts.fit = drawHypothesis(figure, view, point);
    this.drawn();
  },
};

function pointNamed(line, name) {
  const { names, scale, at } = line.axis;
  if (names.includes(name)) return names.indexOf(name);
  if (scale === "named" || !name || Number.isNaN(Number(name))) return null;
  const place = scale === "log" ? Math.max(Math.log10(Math.max(name, 0)), at[0]) : Number(name);
  return nearest(line, place, line.stops);
}

function readOut(view, point) {
  const { sweep, line, mean } = view;
  const { axis } = line;
  const main = mean ?? view;
  const inMain = nearest(main.line, axis.at[point]);
  notated(part("position"), axis.prefix);
  part("position").append(axis.names[point]);
  const lowest = `${mean ? "mean " : ""}${sweep.labels[sweep.rankedBy]}`;
  notated(part("best"), `Lowest ${lowest}`);
  part("readout").replaceChildren();
  const spoken = [part("position").textContent];
  for (const name of Object.keys({ ...line.readout, ...main.line.readout })) {
    const item = add(part("readout"), "div", { class: name });
    notated(add(item, "dt"), sweep.labels[name]);
    if (line.readout[name]) add(item, "dd", {}, line.readout[name][point]);
    if (mean?.line.readout[name]) {
      add(item, "dd", { class: "of-all" }, `mean ${mean.line.readout[name][inMain]}`);
    }
    spoken.push([...item.children].map((each) => each.textContent).join(" "));
  }
  part("slider").ariaValueText = spoken.join("; ");
  notated(part("remark"), remarks(view, lowest, main.line.medians[inMain]).join(" "));
}

function remarks({ sweep, line, mean }, lowest, median) {
  const said = [];
  if (line.stops.length > 1) {
    said.push(`The dashed upright line marks the lowest ${lowest}.`);
    if (line.chosen !== null) said.push(...aboutTheChoice(sweep, mean));
  }
  if (median) said.push(`Rare trials dominate the mean E_out here. Its median is ${median}.`);
  return said;
}

// Why the numbers here are not those of the table of choices.
function aboutTheChoice({ trials, lenient }, mean) {
  const when = trials > 1 ? "usually chose" : mean ? "chose on this data set" : "chose";
  const said = [`The green one marks what validation ${when}.`];
  if (lenient) said.push("It takes the simplest within one standard error of the lowest E_val.");
  if (trials > 1) {
    said.push("Here all trials are held at one value; in the table of choices each has its own.");
  }
  return said;
}

let playing = null;

function pause() {
  clearInterval(playing);
  playing = null;
  part("play").textContent = "Play";
}

function play() {
  const { stops } = viewer.view.line;
  if (viewer.point >= stops.at(-1)) viewer.moveTo(stops[0]);
  part("play").textContent = "Pause";
  playing = setInterval(() => {
    const next = viewer.view.line.stops.find((stop) => stop > viewer.point);
    if (next === undefined) pause();
    else viewer.moveTo(next);
  }, Math.min((1000 * PLAY_SECONDS) / stops.length, 700));
}

function pick(point) {
  pause();
  viewer.moveTo(point);
}

function pickAtPointer(event) {
  const { line } = viewer.view;
  pick(nearest(line, viewer.charts.errors.valuesAt(event)[0], line.stops));
}

// The chart of errors is a slider too.
function followPointer(svg) {
  let start = null;
  svg.addEventListener("pointerdown", (event) => {
    start = event;
    svg.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") pickAtPointer(event);
  });
  svg.addEventListener("pointermove", (event) => {
    if (!start) return;
    if (event.pointerType !== "touch" || movedSideways(start, event)) pickAtPointer(event);
  });
  svg.addEventListener("pointerup", (event) => start && pickAtPointer(event));
  svg.addEventListener("lostpointercapture", () => (start = null));
}

onSlide(part("slider"), () => pick(viewer.view.line.stops[part("slider").value]));
part("play").addEventListener("click", () => (playing ? pause() : play()));
part("chosen").addEventListener("click", () => pick(viewer.view.line.chosen));
part("best").addEventListener("click", () => {
  const { line: main } = viewer.view.mean ?? viewer.view;
  pick(nearest(viewer.view.line, main.axis.at[main.best]));
});
followPointer(part("errors").querySelector(".chart"));
window.addEventListener("resize", () => viewer.view && viewer.draw());
