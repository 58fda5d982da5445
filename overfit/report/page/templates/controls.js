// The settings: their state, which the address holds, and a control for each.

// Values are text, as `--set` takes them.
const address = {
  read: () => Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
  // Not at once, as browsers refuse an address that changes many times a second.
  write(state) {
    clearTimeout(this.timer);
    const pairs = new URLSearchParams(state).toString().replaceAll("%2C", ",");
    this.timer = setTimeout(() => history.replaceState(null, "", `#${pairs}`), 150);
  },
  // Tells of the first state, and of any that a link or the Back button brings.
  follow(open) {
    window.addEventListener("hashchange", () => {
      clearTimeout(this.timer);
      open(this.read());
    });
    open(this.read());
  },
};

function movedSideways(from, to) {
  return Math.abs(to.clientX - from.clientX) > Math.max(Math.abs(to.clientY - from.clientY), 4);
}

// A slider jumps to a finger that may mean to scroll. It counts once it moves sideways or lifts.
function onSlide(slider, act) {
  let landing = null;
  let before;
  const confirm = () => {
    landing = null;
    if (slider.value !== before) act();
  };
  slider.addEventListener("pointerdown", (event) => {
    [landing, before] = [event.pointerType === "touch" ? event : null, slider.value];
  });
  slider.addEventListener("pointermove", (event) => {
    if (landing && movedSideways(landing, event)) confirm();
  });
  slider.addEventListener("pointerup", () => landing && confirm());
  slider.addEventListener("pointercancel", () => {
    if (landing) [slider.value, landing] = [before, null];
  });
  slider.addEventListener("input", () => landing || act());
}

// A control has a `name`, a `label` and a `value`. It may have `options` (pairs of a value and its
// words), be a `flag`, or have `stops` for a slider; else it is typed. Those that are `folded` are
// under "More settings". Elements are kept where they can be, so that a drag or the focus goes on.
function showControls(controls, change) {
  const panel = part("settings");
  if (!panel.children.length) {
    add(panel, "div", { class: "controls" });
    const more = add(panel, "details");
    add(more, "summary", {}, "More settings");
    add(more, "div", { class: "controls" });
  }
  panel.querySelector("details").hidden = !controls.some((control) => control.folded);
  panel.querySelectorAll(".controls").forEach((list, folded) => {
    const own = controls.filter((control) => Boolean(control.folded) === Boolean(folded));
    const shapes = own.map(({ value, ...shape }) => JSON.stringify(shape));
    for (const old of [...list.children]) if (!shapes.includes(old.dataset.shape)) old.remove();
    own.forEach((control, i) => {
      if (list.children[i]?.dataset.shape !== shapes[i]) {
        list.insertBefore(built(list, control, change), list.children[i]).dataset.shape = shapes[i];
      }
      showValue(list.children[i], control);
    });
  });
}

function built(list, { name, label, help = "", options, flag, stops }, change) {
  const row = add(list, "div", { class: "control", "data-name": name, title: help });
  const id = `setting-${name}`;
  const common = { id, autocomplete: "off", "aria-describedby": `${id}-fault` };
  notated(add(row, "label", { for: id }), label);
  if (stops) {
    const range = { type: "range", max: stops.length - 1, autocomplete: "off" };
    const slider = add(row, "input", { ...range, "aria-label": label });
    onSlide(slider, () => change(name, (field.value = slider.ariaValueText = stops[slider.value])));
  }
  const placeholder = stops ? "–" : "default";
  const typed = { type: flag ? "checkbox" : "text", placeholder, spellcheck: false };
  const field = options ? add(row, "select", common) : add(row, "input", { ...common, ...typed });
  for (const [value, words] of options ?? []) add(field, "option", { value }, words);
  field.addEventListener("change", () => change(name, flag ? `${field.checked}` : field.value));
  add(row, "p", { id: `${id}-fault`, class: "fault", role: "alert" });
  return row;
}

function showValue(row, { name, value, flag, stops }) {
  const field = part(`setting-${name}`);
  if (flag) field.checked = value === "true";
  else if (row.dataset.value !== value || field !== document.activeElement) field.value = value;
  row.dataset.value = value;
  if (stops) {
    const slider = row.querySelector("[type=range]");
    slider.value = cheapest([...stops.keys()], (i) => Math.abs(stops[i] - value));
    slider.ariaValueText = value;
  }
}
