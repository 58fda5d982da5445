"""How long `overfit explore` takes to show a change to the lecture's set-up, in Chromium.

Each time runs from a slider's `input` event until the frame with the new fit has been painted.
Run it on an idle machine: python benchmarks/explore.py
"""

import shutil
import signal
import statistics
import subprocess
import sys

from playwright.sync_api import sync_playwright

CHANGES = 20
SLIDERS = {
    "N": "[data-name=n] [type=range]",
    "noise": "[data-name=noise_variance] [type=range]",
    "target's order": "[data-name=order] [type=range]",
    "degree": "[data-name=degree] [type=range]",
    "λ": "#slider",
}
TIMED_STEP = """async ([selector, step]) => {
  const slider = document.querySelector(selector);
  const chart = document.querySelector("#hypothesis .chart");
  const fit = () => chart.querySelector("path.fit").getAttribute("d");
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const [before, start] = [fit(), performance.now()];
  const redrawn = new Promise((done) => {
    new MutationObserver(() => fit() !== before && done()).observe(chart, { childList: true });
  });
  slider.stepUp(step);
  slider.dispatchEvent(new Event("input"));
  await redrawn;
  await frame();
  return performance.now() - start;
}"""
SETTLED = "!document.getElementById('status').textContent.includes('…')"


def main() -> None:
    command = [sys.executable, "-m", "overfit", "explore", "--no-open", "--port", "0"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            page.goto(server.stdout.readline().split()[-1])
            print(f"{'ms':16}{'best':>8}{'median':>8}{'worst':>8}")
            for name, selector in SLIDERS.items():
                page.wait_for_function(SETTLED)
                times = []
                for change in range(CHANGES):
                    times.append(page.evaluate(TIMED_STEP, [selector, (-1) ** change]))
                    page.wait_for_timeout(20 * change)  # so that some interrupt a mean
                print(f"{name:16}{min(times):8.0f}{statistics.median(times):8.0f}{max(times):8.0f}")
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


if __name__ == "__main__":
    main()
