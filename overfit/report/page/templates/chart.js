// Axes and marks in SVG. Charts are drawn at their size on the screen, so text stays legible.

const LETTER = 0.62; // about how wide a letter is, in em
const LONGEST_NAME = 40;

const part = (id) => document.getElementById(id);

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Our own labels have subscripts, as in E_in. Users' text does not go through here.
function notated(element, text) {
  const inSvg = element instanceof SVGElement;
  const lowered = inSvg ? ["tspan", { dy: "0.25em", "font-size": "80%" }] : ["sub", {}];
  element.replaceChildren();
  text.split(/(?<=\b[EQ])_([a-z]+)/).forEach((piece, i) => {
    if (i % 2) add(element, ...lowered, piece);
    else element.append(piece);
  });
}

// The item of the lowest cost.
function cheapest(items, cost) {
  return items.reduce((best, item) => (cost(item) < cost(best) ? item : best), items[0]);
}

function spelt(number) {
  const size = Math.abs(number);
  const rounded = Number(number.toPrecision(10));
  const text = size >= 1e5 || (size > 0 && size < 1e-3) ? rounded.toExponential() : `${rounded}`;
  return text.replace("e+", "e").replaceAll("-", "−");
}

// Ticks are pairs of a place and its text.
function roundTicks([low, high], most, smallestStep = 0) {
  const rough = Math.max((high - low) / most, smallestStep);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => [(first + i) * step, spelt((first + i) * step)]);
}

const widest = (texts) => LETTER * Math.max(0, ...texts.map((text) => text.length));

// Names wrap at spaces. Where even a word is too wide for its place, they slant, and are cut
// to leave the chart half its height.
function arranged(names, width, height) {
  const room = width / names.length;
  if (widest(names.flatMap((name) => name.split(" "))) < room) {
    const words = new RegExp(`\\S.{0,${Math.ceil(room / LETTER) - 2}}(?= |$)|\\S+`, "g");
    const lines = names.map((name) => name.match(words) ?? [""]);
    const depth = 1.15 * Math.max(...lines.map((own) => own.length));
    if (depth < 5) return { ticks: [...lines.entries()], depth, reach: 0 };
  }
  const half = Math.floor(Math.min(LONGEST_NAME, (height / 2 - 1) / 0.71 / LETTER) / 2);
  const cut = (name) => `${name.slice(0, half)}…${name.slice(-half)}`;
  const shown = names.map((name) => (name.length > 2 * half + 1 ? cut(name) : name));
  const ticks = [...shown.entries()].filter(([i]) => i % Math.ceil(1.2 / room) === 0);
  const reach = Math.max(...ticks.map(([i, name]) => 0.71 * widest([name]) - (i + 0.5) * room));
  return { ticks, depth: 0.71 * widest(shown) + 0.6, reach, slanted: true };
}

// Each axis has a `range` and a `title`. The horizontal one may have `names` for 0, 1, 2, ...,
// or a function that gives its `ticks` when told how many fit.
class Chart {
  constructor(figure, across, up) {
    this.svg = figure.querySelector(".chart");
    this.legend = figure.querySelector(".legend");
    this.svg.replaceChildren();
    this.legend.replaceChildren();
    [this.xRange, this.yRange] = [across.range, up.range];
    const em = (this.em = parseFloat(getComputedStyle(this.svg).fontSize));
    const box = this.svg.getBoundingClientRect();
    const yTicks = roundTicks(up.range, Math.max(box.height / em / 3.5, 4));
    const indent = 2.1 + Math.max(widest(yTicks.map(([, text]) => text)), 2.4);
    const [wide, tall] = [box.width / em - indent - 1, box.height / em];
    const named = across.names && arranged(across.names, wide, tall);
    this.left = em * Math.max(indent, named?.reach ?? 0);
    this.top = 0.8 * em;
    this.width = Math.max(box.width - this.left - em, 40);
    this.height = Math.max(box.height - this.top - em * (2.1 + (named?.depth ?? 1.15)), 40);

    this.frame = add(this.svg, "g", { transform: `translate(${this.left} ${this.top})` });
    const ticks = across.ticks ?? ((most) => roundTicks(across.range, most));
    this.#markAcross(named ?? { ticks: ticks(this.width / em / 4.5) });
    this.#markUp(yTicks);
    const title = { class: "title", "text-anchor": "middle" };
    const below = { x: this.width / 2, y: box.height - this.top - 0.5 * em };
    // A title that is longer than the axis starts at the top, and shrinks to fit the chart.
    const long = em * widest([up.title]);
    const x = -Math.max(this.height / 2, Math.min(long, box.height) / 2 - this.top);
    const size = `${Math.min(1, box.height / long)}em`;
    const beside = { x, y: em - this.left, transform: "rotate(-90)", "font-size": size };
    this.xTitle = add(this.frame, "text", { ...title, ...below }, across.title);
    add(this.frame, "text", { ...title, ...beside }, up.title);
    // An inner <svg> cuts off whatever leaves the frame.
    this.inside = add(this.frame, "svg", { width: this.width, height: this.height });
  }

  #markAcross({ ticks, slanted }) {
    for (const [value, text] of ticks) {
      const [x, y] = [this.x(value), this.height + 1.2 * this.em];
      add(this.frame, "line", { class: "grid", x1: x, x2: x, y2: this.height });
      const tick = add(this.frame, "text", {
        class: "tick",
        transform: `translate(${x} ${y}) rotate(${slanted ? -45 : 0})`,
        "text-anchor": slanted ? "end" : "middle",
      });
      [text].flat().forEach((line, i) => add(tick, "tspan", { x: 0, y: `${1.15 * i}em` }, line));
    }
  }

  #markUp(ticks) {
    for (const [value, text] of ticks) {
      const y = this.y(value);
      add(this.frame, "line", { class: "grid", y1: y, y2: y, x2: this.width });
      add(this.frame, "text", { x: -0.4 * this.em, y, dy: "0.35em", "text-anchor": "end" }, text);
    }
  }

  x(value) {
    const [low, high] = this.xRange;
    return (this.width * (value - low)) / (high - low);
  }

  y(value) {
    const [low, high] = this.yRange;
    return this.height * (1 - Math.max(-9, Math.min((value - low) / (high - low), 9)));
  }

  // The values under the pointer, held inside the frame.
  valuesAt({ clientX, clientY }) {
    const box = this.svg.getBoundingClientRect();
    const within = ([low, high], share) => low + (high - low) * Math.max(0, Math.min(share, 1));
    return [
      within(this.xRange, (clientX - box.left - this.left) / this.width),
      within(this.yRange, 1 - (clientY - box.top - this.top) / this.height),
    ];
  }

  // A null among the ys breaks the line.
  line(xs, ys, style) {
    const steps = ys.map((y, i) => {
      if (y === null) return "";
      const move = i > 0 && ys[i - 1] !== null ? "L" : "M";
      return `${move}${this.x(xs[i]).toFixed(1)} ${this.y(y).toFixed(1)}`;
    });
    return add(this.inside, "path", { class: style, d: steps.join("") });
  }

  // The radius is in em. A value above the frame becomes an arrow at its top.
  dot(x, y, style, radius) {
    const [cx, cy, r] = [this.x(x), Math.min(this.y(y), this.height), radius * this.em];
    if (cy >= 0) return add(this.frame, "circle", { class: `dot ${style}`, cx, cy, r });
    const d = `M${cx} ${-r - 2}l${r + 1} ${2 * r + 1}h${-2 * r - 2}z`;
    return add(this.frame, "path", { class: `dot ${style}`, d });
  }

  upright(x, style) {
    const [x1, y2] = [this.x(x), this.height];
    add(this.frame, "line", { class: `stroke ${style}`, x1, x2: x1, y2 });
  }

  // An entry of the legend, with a sample of a "stroke" or a "dot". It returns both its parts.
  explain(words, style) {
    const entry = add(this.legend, "span");
    const sample = entry.appendChild(document.createElementNS(this.svg.namespaceURI, "svg"));
    const shape = style.startsWith("dot")
      ? ["circle", { class: style, cx: "50%", cy: "50%", r: 0.3 * this.em }]
      : ["line", { class: style, x2: "100%", y1: "50%", y2: "50%" }];
    return { mark: add(sample, ...shape), words: add(entry, "span", {}, words) };
  }
}
