// The error curves of one line of the sweep, marked at one of its points.

// With a `mean`, the line itself is one data set's, and is drawn thin.
function drawErrors(figure, { sweep, line, mean, range }, point) {
  const { axis } = line;
  const main = mean ?? { sweep, line };
  const up = { range: range ?? line.range, title: sweep.error };
  const chart = new Chart(figure, sweptAxis(axis), up);
  notated(chart.xTitle, axis.title);
  const draw = axis.scale === "named" ? drawErrorBars : drawBand;
  for (const [name, series] of Object.entries(main.line.series)) {
    draw(chart, main.line.axis.at, series, name);
    notated(chart.explain("", `stroke ${name}`).words, sweep.labels[name]);
  }
  if (mean) {
    for (const [name, series] of Object.entries(line.series)) {
      chart.line(axis.at, series.mean, `stroke single ${name}`);
    }
    chart.explain(`mean of ${mean.sweep.trials.toLocaleString("en")}`, "stroke rows");
    chart.explain("this data set", "stroke single rows");
  }
  chart.upright(main.line.axis.at[main.line.best], "best-mark");
  if (line.chosen !== null) chart.upright(axis.at[line.chosen], "chosen-mark");
  chart.upright(axis.at[point], "cursor");
  const marked = nearest(main.line, axis.at[point]);
  for (const [name, { mean: values }] of Object.entries(main.line.series)) {
    if (values[marked] !== null) chart.dot(main.line.axis.at[marked], values[marked], name, 0.42);
  }
  return chart;
}

// Of these points of a line, the one that stands closest to a place on its axis.
function nearest({ axis: { at } }, place, points = [...at.keys()]) {
  return cheapest(points, (point) => Math.abs(at[point] - place));
}

function drawBand(chart, xs, { mean, se }, name) {
  // Off the chart, an error bar is often as large as its mean, and would flood the picture.
  const shown = [...xs.keys()].filter((i) => mean[i] !== null && mean[i] <= chart.yRange[1]);
  const around = [...shown, ...[...shown].reverse()];
  const edge = around.map((i, step) => mean[i] + (step < shown.length ? se[i] : -se[i]));
  chart.line(around.map((i) => xs[i]), edge, `band ${name}`);
  chart.line(xs, mean, `stroke ${name}`);
  if (xs.length <= 25) drawDots(chart, xs, mean, name);
}

function drawErrorBars(chart, xs, { mean, se }, name) {
  xs.forEach((x, i) => {
    if (mean[i] !== null) chart.line([x, x], [mean[i] - se[i], mean[i] + se[i]], `stroke ${name}`);
  });
  drawDots(chart, xs, mean, name);
}

function drawDots(chart, xs, ys, name) {
  xs.forEach((x, i) => ys[i] !== null && chart.dot(x, ys[i], name, 0.26));
}

function sweptAxis({ at, names, scale, ticks, whole }) {
  if (scale === "named") return { range: [-0.5, at.length - 0.5], names };
  const ends = [at[0], at.at(-1)];
  const margin = (ends[1] - ends[0]) / 50 || 1;
  const range = [ends[0] - margin, ends[1] + margin];
  if (scale === "log") return { range, ticks: () => ticks.map(([x, value]) => [x, spelt(value)]) };
  return { range, ticks: (most) => roundTicks(range, most, whole ? 1 : 0) };
}
