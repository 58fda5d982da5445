import operator
import os
import signal
import subprocess
import sys
import threading
import time
from itertools import islice
from pathlib import Path

import chores
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from overfit.core.errors import InputError
from overfit.parallel import local, open_executor
from overfit.parallel.batches import LARGEST_BATCH
from overfit.parallel.local import BATCHES_AHEAD

UNGUARDED = """
import pathlib, sys, chores
from overfit.parallel import open_executor
print("started")
with open_executor(2, None) as executor:
    print(len(set(executor.map(chores.chatter, pathlib.Path(sys.argv[1]), range(2)))))
"""
HANGING = """
import sys, chores
from overfit.parallel import open_executor
try:
    with open_executor(2, None) as executor:
        list(executor.map(chores.hang, sys.argv[1], range(4)))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture(scope="module", params=[1, 2])
def executor(request):
    with open_executor(request.param, None) as executor:
        yield executor


@pytest.fixture
def company(executor, tmp_path):
    """Where a chore waits for a second process, if there is to be one."""
    return tmp_path if executor.workers > 1 else None


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(local, "usable_cores", lambda: 2)


def python(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    env = os.environ | {"PYTHONPATH": str(Path(chores.__file__).parent)}
    command = [sys.executable, *arguments]
    return subprocess.Popen(command, env=env, text=True, start_new_session=True, **pipes)


@pytest.mark.parametrize("count", [0, 1, 2, 5000])
def test_results_come_in_order(executor, count):
    assert list(executor.map(operator.sub, 7, range(count))) == [7 - n for n in range(count)]


def test_the_bytes_are_those_of_one_thread(executor, company):
    table = np.random.default_rng(0).normal(size=(3000, 120))
    with threadpool_limits(1):
        expected = [chores.product((None, table), item).tobytes() for item in range(6)]
    results = executor.map(chores.product, (company, table), range(6))
    assert [result.tobytes() for result in results] == expected


def test_only_the_function_is_held_to_one_thread(executor, company):
    with threadpool_limits(2):
        before = chores.blas_threads(None, 0)
        for threads in executor.map(chores.blas_threads, company, range(3)):
            assert threads == {1}
            assert chores.blas_threads(None, 0) == before


def test_an_error_arrives_as_itself_in_its_turn(executor, company):
    results = executor.map(chores.refuse_odd, company, range(9))
    assert next(results) == 0
    with pytest.raises(InputError) as caught:
        next(results)
    assert (caught.value.message, caught.value.key) == ("1 is odd.", "data.n")


def test_maps_can_be_abandoned_or_interleaved(executor):
    sums, products = (executor.map(f, 2, range(10**9)) for f in (operator.add, operator.mul))
    pairs = list(islice(zip(sums, products, strict=True), 1000))
    assert pairs == [(2 + n, 2 * n) for n in range(1000)]


def test_jobs_counts_the_caller_and_shared_goes_once_a_map(tmp_path):
    with open_executor(2, None) as executor:
        for name in "ab":
            (folder := tmp_path / name).mkdir()
            pids = set(executor.map(chores.pid_in_company, chores.Counted(folder), range(300)))
            (worker,) = pids - {os.getpid()}
            assert len(pids) == 2
            assert (folder / f"copies-{worker}").read_text() == "x"


def test_workers_do_not_run_far_ahead(tmp_path):
    with open_executor(2, None) as executor:
        done_meanwhile = next(executor.map(chores.stall_first, tmp_path, range(10**6)))
    assert done_meanwhile <= (2 * BATCHES_AHEAD + 1) * LARGEST_BATCH


def test_a_small_job_starts_no_worker(two_cores, monkeypatch):
    started = []
    monkeypatch.setattr(local, "_start_process", lambda: started.append("worker"))
    with open_executor(None, None) as executor:
        assert set(executor.map(chores.pid, None, range(20))) == {os.getpid()}
    assert not started


def test_a_long_first_item_brings_help(two_cores, tmp_path):
    with open_executor(None, None) as executor:
        pids = set(executor.map(chores.pid_in_company, chores.Counted(tmp_path), range(4)))
    assert len(pids) == 2


def test_a_dead_workers_items_are_redone_and_it_is_replaced(tmp_path):
    with open_executor(2, None) as executor:
        results = executor.map(chores.die_once, (tmp_path, os.getpid()), range(40))
        assert list(results) == list(range(40))
        assert (tmp_path / "died").exists()
        (later := tmp_path / "later").mkdir()
        assert len(set(executor.map(chores.pid_in_company, chores.Counted(later), range(4)))) == 2


@pytest.mark.parametrize("source", ["file", "stdin"])
def test_an_unguarded_script_runs_once(tmp_path, source):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    process = python(script if source == "file" else "-", tmp_path)
    # What the worker prints goes to standard error.
    assert process.communicate(UNGUARDED, timeout=40) == ("started\n.2\n", ".")


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_workers_end_quietly_with_the_caller(tmp_path, name, code):
    process = python("-c", HANGING, tmp_path)
    chores.meet(tmp_path, 3)  # This process, the caller and its worker.
    os.killpg(process.pid, getattr(signal, name))
    # The worker shares this standard error, which therefore ends only when the worker has.
    assert process.communicate(timeout=20) == ("", "")
    assert process.returncode == code


@pytest.mark.parametrize(("jobs", "workers"), [(-1, 8), (-2, 7), (-20, 1), (3, 3)])
def test_negative_jobs_count_back_from_the_usable_cores(monkeypatch, jobs, workers):
    monkeypatch.setattr(local, "usable_cores", lambda: 8)
    with open_executor(jobs, None) as executor:
        assert executor.workers == workers


@pytest.mark.parametrize(("cores", "room"), [(1, 9), (2, 1)])
def test_no_worker_starts_unasked_beyond_the_cores_or_the_memory(
    two_cores, monkeypatch, cores, room
):
    started = []
    monkeypatch.setattr(local, "usable_cores", lambda: cores)
    monkeypatch.setattr(local, "SECONDS_WORTH_A_WORKER", 0)
    monkeypatch.setattr(local, "_start_process", lambda: started.append("worker"))
    with open_executor(None, None) as executor:
        list(executor.map(lambda _, seconds: time.sleep(seconds), None, [0.05] * 4, room))
    assert not started


def test_a_lambda_reaches_a_worker(executor, company):
    found = executor.map(lambda folder, n: (folder and chores.meet(folder)) or n, company, range(4))
    assert list(found) == [0, 1, 2, 3]


def test_what_cannot_be_pickled_is_done_here(executor):
    assert set(executor.map(chores.pid, threading.Lock(), range(9))) == {os.getpid()}
