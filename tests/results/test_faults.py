"""Publishing, cut short at each file operation in turn, and in a crowd."""

import errno
import itertools
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest

from overfit.core.errors import InputError
from overfit.results.folder import LOCK, MANIFEST, own_files, publish, settled

OLD = {"both": b"old", "same": b"same", "gone": b"old"}
NEW = {"both": b"new", "same": b"same", "added": b"new"}
MINE = {"notes.txt": b"mine"}
OPERATIONS = {"open", "write", "flush", "fsync", "mkdir", "chmod", "link", "flock"}
OPERATIONS |= {"rename", "replace", "unlink", "rmdir"}

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def assert_whole_and_tidy(folder, *runs, mine):
    found = visible(folder)
    assert found in [run | mine for run in runs]
    assert own_files(folder) == found.keys() - mine.keys()
    assert {path.name for path in folder.parent.rglob("*")} == {"run", LOCK, MANIFEST, *found}


def earlier_run(parent, mine):
    publish(parent / "run", OLD)
    for name, data in mine.items():
        (parent / "run" / name).write_bytes(data)
    return parent / "run"


def with_fault(step, fault, action):
    """Do `action`, with `fault` in place of its file operation number `step`, if it has one."""
    operations = itertools.count()

    def watch(frame, event, called):
        if event in ("call", "c_call"):
            name = called.__name__ if event == "c_call" else frame.f_code.co_name
            if name in OPERATIONS and next(operations) == step:
                fault()

    sys.setprofile(watch)
    try:
        with suppress(InputError, KeyboardInterrupt):
            action()
    finally:
        sys.setprofile(None)
    return next(operations) > step


def fork(action):
    if (pid := os.fork()) == 0:
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    return pid


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def killed_at(step, action):
    code = exit_code(fork(lambda: with_fault(step, kill, action)))
    assert code in (0, -signal.SIGKILL)
    return code != 0


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt():
    raise KeyboardInterrupt


def fill_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def settle(folder):
    with settled(folder):
        pass


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", abs)


@pytest.fixture(params=[{}, MINE], ids=["alone", "beside a user's file"])
def mine(request):
    """The user's files in each kind of folder."""
    return request.param


@pytest.mark.parametrize("fault", [interrupt, fill_disk])
@pytest.mark.parametrize("keep", [False, True])
def test_a_failure_leaves_one_run_whole(tmp_path, mine, fault, keep):
    for step in itertools.count():
        folder = earlier_run(tmp_path / str(step), mine)
        if not with_fault(step, fault, partial(publish, folder, NEW, keep=keep)):
            break
        assert_whole_and_tidy(folder, OLD, OLD | NEW if keep else NEW, mine=mine)
    assert step > 20


def test_a_full_disk_is_explained(tmp_path, monkeypatch):
    folder = earlier_run(tmp_path, {})
    monkeypatch.setattr(os, "fsync", fill_disk)
    with pytest.raises(InputError, match="No space left"):
        publish(folder, NEW)
    assert_whole_and_tidy(folder, OLD, mine={})


@needs_fork
def test_a_kill_never_mixes_runs(tmp_path, mine):
    for step in itertools.count():
        folder = earlier_run(tmp_path / str(step), mine)
        if not killed_at(step, partial(publish, folder, NEW)):
            break
        found = visible(folder)
        assert any(mine.items() <= found.items() <= (run | mine).items() for run in (OLD, NEW))
        settle(folder)
        assert_whole_and_tidy(folder, OLD, NEW, mine=mine)
    assert step > 20


@needs_fork
def test_recovery_can_be_killed_too(tmp_path, mine):
    for step in range(20, 80, 6):
        folder = earlier_run(tmp_path / str(step), mine)
        killed_at(step, partial(publish, folder, NEW))
        for again in itertools.count():
            if not killed_at(again, partial(settle, folder)):
                break
        assert_whole_and_tidy(folder, OLD, NEW, mine=mine)


def test_a_file_saved_during_a_commit_survives(tmp_path):
    for step in itertools.count():
        folder = earlier_run(tmp_path / str(step), {})
        save = partial((folder / "notes.txt").write_bytes, b"mine")
        if not with_fault(step, save, partial(publish, folder, NEW)):
            break
        assert_whole_and_tidy(folder, NEW, mine=MINE)


def crowd_run(writer):
    return {"both": bytes([writer]) * 1000, f"only{writer}": b""}


def write_and_read(folder, writer, mine):
    for _ in range(15):
        publish(folder, crowd_run(writer))
        time.sleep(0.001)
        with settled(folder):
            assert visible(folder) in [crowd_run(other) | mine for other in range(4)]


@needs_fork
def test_processes_take_turns(tmp_path, mine):
    folder = earlier_run(tmp_path, mine)
    writers = [fork(partial(write_and_read, folder, n, mine)) for n in range(4)]
    assert [exit_code(pid) for pid in writers] == [0] * 4
    assert_whole_and_tidy(folder, *map(crowd_run, range(4)), mine=mine)


def test_threads_take_turns_in_a_new_folder(tmp_path):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: write_and_read(tmp_path / "run", n, {}), range(4)))
    assert_whole_and_tidy(tmp_path / "run", *map(crowd_run, range(4)), mine={})
