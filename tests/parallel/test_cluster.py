import importlib.metadata
import operator
import os
import signal
import socket
import sys

import chores
import numpy as np
import pytest

from overfit.core.errors import InputError
from overfit.parallel import cluster, open_executor
from overfit.parallel.local import Pool
from overfit.results.store import contents
from overfit.workflows.experiment import compute, prepare

distributed = pytest.importorskip("distributed")


def local_cluster(workers, **options):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **options,
    )


@pytest.fixture(scope="module")
def address():
    with local_cluster(2) as running:
        yield running.scheduler_address


@pytest.fixture
def small_cluster():
    """One worker, in this process."""
    with local_cluster(1, processes=False) as running:
        yield running


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.5)


def test_a_cluster_gives_the_same_bytes_in_order(address):
    shared = None, np.random.default_rng(0).normal(size=(3000, 120))
    with open_executor(1, None) as loop, open_executor(None, address) as remote:
        expected, found = (each.map(chores.product, shared, range(9)) for each in (loop, remote))
        assert [a.tobytes() for a in found] == [a.tobytes() for a in expected]
        assert list(remote.map(operator.sub, 7, range(2000))) == [7 - n for n in range(2000)]
        assert remote.workers == 2


def test_an_experiment_gives_the_same_tables_though_a_worker_is_killed(tmp_path):
    rows = np.random.default_rng(1).normal(size=(60, 5))
    np.savetxt(tmp_path / "t.csv", rows, delimiter=",")
    config = {"data": {"type": "table", "file": tmp_path / "t.csv"}, "model": {"type": "linear"}}
    config |= {"validation": {}, "sweep": {"lambda": "auto"}, "trials": 600}
    plan = prepare(config)
    (tmp_path / "t.csv").unlink()  # the workers get the rows from us, not from a disk
    with local_cluster(2) as running, open_executor(None, running.scheduler_address) as remote:
        victims = [running.workers[0].pid]

        def kill_one(done):
            if victims and done > 0.2:
                os.kill(victims.pop(), signal.SIGKILL)

        found = compute(plan, remote, kill_one)
    assert not victims
    assert contents(found) == contents(compute(plan, Pool(1)))


def test_an_error_arrives_as_itself(address):
    with open_executor(None, address) as executor, pytest.raises(InputError) as caught:
        list(executor.map(chores.refuse_odd, None, range(9)))
    assert str(caught.value) == "data.n: 1 is odd."


def test_a_killed_worker_loses_nothing(address, tmp_path):
    (tmp_path / "pid-0").touch()  # Dask may give every item to one worker: wait for no other.
    with open_executor(None, address) as executor:
        results = executor.map(chores.die_once, (tmp_path, os.getpid()), range(40))
        assert list(results) == list(range(40))
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize("listening", [False, True])
def test_an_address_that_does_not_answer(impatient, listening):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler"), open_executor(None, address):
            pass


def test_a_cluster_that_loses_all_its_workers_or_has_none(small_cluster, impatient):
    address = small_cluster.scheduler_address
    with open_executor(None, address) as executor, pytest.raises(InputError, match="no workers"):
        small_cluster.scale(0)
        list(executor.map(operator.add, 1, range(10**6)))
    with pytest.raises(InputError, match="no workers"), open_executor(None, address):
        pass


def test_a_scheduler_that_goes_away(small_cluster, impatient):
    with open_executor(None, small_cluster.scheduler_address) as executor:
        results = executor.map(operator.add, 1, range(10**6))
        next(results)
        small_cluster.close()
        with pytest.raises(InputError, match="cluster"):
            list(results)


@pytest.mark.parametrize(
    ("answer", "message"),
    [("0.0.1", "has overfit 0.0.1"), (importlib.metadata.PackageNotFoundError(), "no overfit")],
)
def test_a_worker_without_this_version(address, monkeypatch, answer, message):
    monkeypatch.setattr(distributed.Client, "run", lambda *_, **__: {"tcp://127.0.0.1:1": answer})
    with pytest.raises(InputError, match=message), open_executor(None, address):
        pass


def test_a_missing_extra_is_named(monkeypatch, address):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="`cluster` extra"), open_executor(None, address):
        pass
