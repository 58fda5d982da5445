"""Time overfit against its peers, and print the table. Linux only: it pins processes to a core.

Usage: python -m benchmarks.run [WORD]...   runs the rows whose names contain a WORD, or else all.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import sklearn
from threadpoolctl import threadpool_limits

import overfit
from benchmarks.work import WORK, Work, write_table
from overfit.config.yaml import dump_yaml
from overfit.workflows.experiment import prepare

REPEATS = 3  # the fastest counts, for us and for the peers
CORES = sorted(os.sched_getaffinity(0))
OVERFIT = [sys.executable, "-m", "overfit"]
# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import os, subprocess, sys, time
os.sched_setaffinity(0, map(int, sys.argv[1].split()))
start = time.perf_counter()
child = subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def time_command(words: list[str], cores: int = 1) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    launch = [sys.executable, "-c", LAUNCHER, " ".join(map(str, CORES[:cores])), *words]
    runs = [tuple(map(float, subprocess.check_output(launch).split())) for _ in range(REPEATS)]
    seconds, memory = min(runs)
    return seconds, memory


def time_ours(work: Work, cores: int = 1) -> tuple[float, float]:
    """The cost of one more trial on the command line, and the peak memory of the longer run."""
    Path("work.yaml").write_text(dump_yaml(work.config), encoding="utf-8")
    words = [*OVERFIT, "run", "work.yaml", "--no-plots", "--jobs", str(cores), "--trials"]
    few, many = (cores * trials for trials in work.trials)
    (short, _), (long, memory) = (time_command([*words, str(n)], cores) for n in (few, many))
    return (long - short) / (many - few), memory


def time_peer(work_index: int, peer_index: int) -> tuple[float, float, float]:
    """Seconds for each trial, peak memory, and the answer's largest relative gap to ours."""
    os.sched_setaffinity(0, CORES[:1])
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    work = WORK[work_index]
    peer = work.peers[peer_index]
    timed = peer.job(prepare(work.config, {"trials": peer.trials}))
    times = []
    for _ in range(REPEATS):
        start, answer = time.perf_counter(), timed()
        times.append(time.perf_counter() - start)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    ours = work.answer(overfit.run(work.config, trials=peer.trials, jobs=1))
    return min(times) / peer.trials, memory, float(np.abs(answer / ours - 1).max())


def compare(index: int) -> bool:
    """Print a row for each peer, and say whether all their answers agree with ours."""
    work, agreed = WORK[index], True
    ours, our_memory = time_ours(work)
    for number, peer in enumerate(work.peers):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            theirs, memory, gap = fresh.submit(time_peer, index, number).result()
        agreed &= gap <= peer.tolerance
        goal = (
            f"{peer.goal}×{'' if theirs / ours >= peer.goal else ', missed'}" if peer.goal else ""
        )
        answers = f"{gap:.0e}" if gap <= peer.tolerance else f"DISAGREE: {gap:.0e}"
        times = duration(ours), duration(theirs), f"**{theirs / ours:.1f}×**"
        row(work.name, peer.name, *times, goal, f"{our_memory:.0f} / {memory:.0f}", answers)
    return agreed


def cores_and_start_up() -> None:
    for work in (WORK[0], WORK[4]) if len(CORES) > 1 else ():
        gain = time_ours(work)[0] / time_ours(work, cores=2)[0]
        print(f"- Two cores against one, {work.name}: {gain:.2f}× (goal 1.7×)")
    ours = time_command([*OVERFIT, "--help"])[0]
    imports = time_command([sys.executable, "-c", "import numpy, matplotlib.pyplot"])[0]
    print(f"- `overfit --help`: {duration(ours)}; importing numpy and pyplot: {duration(imports)}")


def duration(seconds: float) -> str:
    unit, size = next((u, s) for u, s in (("s", 1), ("ms", 1e-3), ("µs", 0)) if seconds >= s)
    return f"{seconds / (size or 1e-6):.3g} {unit}"


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(words: list[str]) -> int:
    chosen = [i for i, w in enumerate(WORK) if not words or any(word in w.name for word in words)]
    os.environ["PYTHONPATH"] = str(Path(__file__).parent.parent)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if any(WORK[index].config["data"]["type"] == "table" for index in chosen):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                fresh.submit(write_table, Path(folder)).result()
        row("Work", "Peer", "Ours", "Theirs", "Ratio", "Goal", "Peak MB", "Answers differ by")
        row(*["---"] * 8)
        agreed = [compare(index) for index in chosen]
        if not words:
            print()
            cores_and_start_up()
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
