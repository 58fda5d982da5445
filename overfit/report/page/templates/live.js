// Feeds the viewer from the engine. Each change is sent with a number, which its answers carry.

const MOST_EARLIER = 30;
const PATIENCE = 150; // ms for which a change waits for the one before it to be shown

const socket = new WebSocket(`ws://${location.host}/engine`);
let state = {};
let touched = null; // the name of the setting that was changed last
let asked = { number: 0 }; // the newest change that was sent, with its state
let waiting = null; // a timer, while that has no answer
let queued = false; // whether a newer change waits behind it
let shown = null; // the last good picture: its state, and what the engine said of that
let earlier = [];

// While a slider is dragged, answers that come quickly are all shown. A slow one is overtaken.
function ask() {
  address.write(state);
  queued = waiting !== null;
  if (queued || socket.readyState !== WebSocket.OPEN) return;
  asked = { number: asked.number + 1, state: { ...state } };
  socket.send(JSON.stringify(asked));
  waiting = setTimeout(stopWaiting, PATIENCE);
  report("Fitting…", 0);
}

function stopWaiting() {
  clearTimeout(waiting);
  waiting = null;
  if (queued) ask();
}

function change(name, value) {
  touched = name;
  for (const outdated of shown?.overruled[name] ?? []) delete state[outdated];
  state[name] = value;
  earlier = [];
  ask();
}

function report(words, share) {
  part("status").textContent = words;
  part("progress").value = share ?? 0;
  part("progress").style.visibility = share === undefined ? "hidden" : "visible";
}

// A chart keeps its range while the new one is about the same, so that only the curves move.
function steady(old, wanted) {
  if (!old) return wanted;
  const span = wanted[1] - wanted[0];
  const covers = old[0] <= wanted[0] + span / 8 && old[1] >= wanted[1] - span / 8;
  return covers && old[1] - old[0] < 1.5 * span ? old : wanted;
}

function frameOf({ kind, x, y }, old) {
  return { kind, x, y: kind !== "regions" && kind === old?.kind ? steady(old.y, y) : y };
}

function showSettings(controls) {
  // The state may be ahead of the answer.
  const current = (control) => {
    const ahead = state[control.name] !== asked.state[control.name];
    return ahead ? { ...control, value: state[control.name] ?? control.value } : control;
  };
  showControls(controls.map(current), change);
}

function showWarnings(warnings) {
  part("warnings").replaceChildren();
  for (const warning of warnings) add(part("warnings"), "p", { class: "warning" }, warning);
}

function clearFaults() {
  for (const fault of document.querySelectorAll(".fault")) fault.textContent = "";
}

const ANSWERS = {
  // The fits to this one data set. Until their mean comes, the last one stays, faded.
  fit({ sweep, controls, start, rows, averaged, warnings, ...more }) {
    const [line] = sweep.lines;
    const old = viewer.view ?? {};
    const { key, scale } = line.axis;
    const alike = old.line?.axis.key === key && old.line.axis.scale === scale;
    const mean = averaged && alike ? old.mean : undefined;
    const [sketch] = Object.values(line.sketches);
    const frame = touched === "rows" ? old.frame : sketch && frameOf(sketch, old.frame);
    const range = mean || points.dragging ? old.range : steady(old.range, line.range);
    shown = { state: asked.state, ...more };
    if (!queued && !points.dragging) points.rows = rows;
    showSettings(controls);
    clearFaults();
    showWarnings(warnings);
    part("hypothesis").hidden = !sketch;
    part("explorer").classList.add("stale");
    part("sample").disabled = !shown.another;
    viewer.show({ sweep, line, mean, earlier, frame, range }, state[key] ?? start);
    // From now on only the slider moves the slider.
    if (key) state[key] ??= line.axis.names[viewer.point];
    address.write(state);
    report(averaged ? "Averaging…" : "The given rows", averaged ? 0 : undefined);
    stopWaiting();
  },

  mean({ sweep, warnings, trials }) {
    const [line] = sweep.lines;
    const range = steady(viewer.view.range, line.range);
    Object.assign(viewer.view, { mean: { sweep, line }, range });
    part("explorer").classList.remove("stale");
    viewer.draw();
    showWarnings(warnings);
    const [some, all] = [sweep.trials, trials].map((count) => count.toLocaleString("en"));
    const which = shown.state.rows ? "unedited trials" : "trials";
    if (sweep.trials === trials) report(`Mean of ${all} ${which}; ± is one standard error`);
    else report(`Mean of ${some} of ${all} trials…`, part("progress").value);
  },

  progress({ share }) {
    part("progress").value = share;
  },

  // Beside the control at fault if the user set it, and else beside the one that led to it.
  fault({ name, message, controls }) {
    const faultOf = (name) => part(`setting-${name}-fault`);
    // A new kind brings its own controls, but a wrong value leaves them in their places.
    if (controls && part(`setting-${touched}`)?.type !== "text") showSettings(controls);
    const place = (name in state ? [name, touched] : [touched, name]).find(faultOf);
    const words = name && name !== place ? `${name}: ${message}` : message;
    clearFaults();
    report(place ? "These settings cannot be fitted." : words);
    if (place) {
      faultOf(place).textContent = words;
      faultOf(place).closest("details")?.setAttribute("open", "");
    }
    stopWaiting();
  },

  config({ name, text }) {
    download(name, new Blob([text], { type: "application/yaml" }));
  },
};

socket.addEventListener("message", ({ data }) => {
  const { number, kind, ...answer } = JSON.parse(data);
  if (number === asked.number || kind === "config") ANSWERS[kind](answer);
});
socket.addEventListener("close", () => report("overfit explore has ended. Start it, and reload."));

window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

function open(opened) {
  [state, touched, earlier] = [opened, null, []];
  pause();
  ask();
}

socket.addEventListener("open", () => address.follow(open));
viewer.moved = (key, value) => address.write(Object.assign(state, { [key]: value }));
viewer.drawn = () => points.draw();
points.edited = (rows) => change("rows", JSON.stringify(rows));
part("reset").addEventListener("click", () => open({}));

part("sample").addEventListener("click", () => {
  const { sweep, line } = viewer.view;
  const { name, value } = shown.another;
  const kept = [...earlier.filter((other) => other.line !== line), { sweep, line }];
  delete state.rows;
  change(name, `${Math.max(value, Number(state[name] ?? 0) + 1)}`);
  earlier = kept.slice(-MOST_EARLIER);
});

part("save").addEventListener("click", () => {
  const { key, names } = viewer.view.line.axis;
  const position = key ? { [key]: names[viewer.point] } : {};
  const state = { ...shown.state, ...position };
  socket.send(JSON.stringify({ number: asked.number, state, save: true }));
});
