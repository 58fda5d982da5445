// Feeds the viewer from the sweep that was saved in the page.

const sweep = JSON.parse(part("sweep").textContent);
let state;

// Each selector offers what the ones before it leave, so a variant shows only its own values.
function showLine() {
  let lines = [...sweep.lines.keys()];
  const controls = [];
  for (const { name, label, ofLine } of sweep.selectors) {
    const values = [...new Set(lines.map((line) => ofLine[line]))].filter((v) => v !== null);
    if (!values.length) continue;
    const value = [state[name], ofLine[sweep.opening], values[0]].find((v) => values.includes(v));
    lines = lines.filter((line) => ofLine[line] === value);
    controls.push({ name, label, value, options: values.map((each) => [each, each]) });
  }
  showControls(controls, (name, value) => {
    const { key, names } = viewer.view.line.axis;
    const shown = controls.map((control) => [control.name, control.value]);
    state = { ...Object.fromEntries(shown), [key]: names[viewer.point], ...state, [name]: value };
    address.write(state);
    showLine();
  });
  const line = sweep.lines[lines[0]];
  viewer.show({ sweep, line }, state[line.axis.key]);
}

viewer.moved = (key, value) => address.write(Object.assign(state, { [key]: value }));
part("hypothesis").hidden = sweep.lines.every(({ sketches }) => !Object.keys(sketches).length);
address.follow((opened) => {
  state = opened;
  showLine();
});
