// The present view as a file that needs no style sheet.

const LOOKS = [
  "fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "opacity",
  "font-family", "font-size", "font-weight",
];

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function copyLooks(from, to) {
  const style = getComputedStyle(from);
  for (const name of LOOKS) to.setAttribute(name, style.getPropertyValue(name));
}

// The charts and their legends, each where it stands on the screen, under the slider's value.
function viewAsSvg() {
  const panels = document.querySelector(".panels");
  const box = panels.getBoundingClientRect();
  const { em } = viewer.charts.errors;
  const [width, height] = [Math.ceil(box.width + 2 * em), Math.ceil(box.height + 4 * em)];
  const file = document.createElementNS(viewer.charts.errors.svg.namespaceURI, "svg");
  Object.entries({ width, height }).forEach((pair) => file.setAttribute(...pair));
  add(file, "rect", { width, height, fill: "white" });
  const placed = (element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return { x: left - box.left + em, y: top - box.top + 3 * em, width, height };
  };
  const write = (element, { x, y }) => {
    const text = add(file, "text", { x, y: y + em }, element.textContent);
    copyLooks(element, text);
  };
  write(part("position"), { x: em, y: em });
  for (const figure of panels.querySelectorAll("figure:not([hidden])")) {
    for (const svg of figure.querySelectorAll(".chart, .legend svg")) {
      const copy = add(file, "svg", placed(svg));
      copy.append(...svg.cloneNode(true).children);
      const copies = copy.querySelectorAll("*");
      svg.querySelectorAll("*").forEach((each, i) => copyLooks(each, copies[i]));
    }
    for (const words of figure.querySelectorAll(".legend svg + span, .note")) {
      write(words, placed(words));
    }
  }
  return new Blob([new XMLSerializer().serializeToString(file)], { type: "image/svg+xml" });
}

async function viewAsPng() {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(viewAsSvg()) });
  await image.decode();
  const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

part("svg").addEventListener("click", () => download("view.svg", viewAsSvg()));
part("png").addEventListener("click", async () => download("view.png", await viewAsPng()));
