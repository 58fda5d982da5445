import errno
import json
import os
from pathlib import Path

import pytest

from overfit.core.errors import InputError
from overfit.results.folder import LOCK, MANIFEST, check_writable, digest, publish

OLD = {"config.yaml": b"old", "selection.csv": b"old"}
NEW = {"config.yaml": b"new", "curves.csv": b"new"}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")


def files(folder):
    paths = (
        path for path in folder.rglob("*") if path.is_file() and path.name not in (LOCK, MANIFEST)
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def folder(tmp_path):
    publish(tmp_path / "results" / "run", OLD)
    return tmp_path / "results" / "run"


def test_a_run_replaces_the_earlier_one(folder):
    check_writable(folder, NEW)
    publish(folder, NEW)
    assert files(folder) == NEW
    assert {path.name for path in folder.parent.rglob("*")} == {"run", LOCK, MANIFEST, *NEW}


def test_the_bytes_do_not_depend_on_what_was_there(folder, tmp_path):
    publish(folder, NEW)
    publish(tmp_path / "fresh", dict(reversed(NEW.items())))
    assert (folder / MANIFEST).read_bytes() == (tmp_path / "fresh" / MANIFEST).read_bytes()


def test_keep_adds_to_the_run(folder):
    publish(folder, NEW, keep=True)
    assert files(folder) == OLD | NEW
    publish(folder, {"only": b""})
    assert files(folder) == {"only": b""}


def test_users_files_and_other_runs_stay(folder):
    (folder / "notes.txt").write_bytes(b"mine")
    (folder / "selection.csv").write_bytes(b"edited")
    publish(folder / "inner", {"a": b"inner"})
    publish(folder, NEW)
    assert files(folder) == NEW | {
        "notes.txt": b"mine",
        "selection.csv": b"edited",
        "inner/a": b"inner",
    }


@pytest.mark.parametrize("attempt", [check_writable, publish])
@pytest.mark.parametrize(
    ("name", "cause"), [("config.yaml", "was changed"), ("curves.csv", "was not written")]
)
def test_a_clash_is_refused(folder, attempt, name, cause):
    (folder / name).write_bytes(b"new")
    with pytest.raises(InputError, match=f"{name}: This file {cause}.*--out"):
        attempt(folder, NEW)
    assert files(folder) == OLD | {name: b"new"}


def test_the_working_directory_can_be_the_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)
    publish(Path(), NEW)
    assert files(Path()) == NEW


@posix_only
def test_the_folder_stays_the_same_directory(folder, tmp_path):
    folder.chmod(0o750)
    before = folder.stat()
    (tmp_path / "link").symlink_to(folder)
    publish(tmp_path / "link", NEW)
    assert (folder.stat().st_ino, folder.stat().st_mode) == (before.st_ino, before.st_mode)
    assert files(folder) == NEW


@posix_only
def test_a_link_is_the_users(folder, tmp_path):
    (folder / "config.yaml").rename(tmp_path / "moved")
    (folder / "config.yaml").symlink_to(tmp_path / "moved")
    with pytest.raises(InputError, match=r"config\.yaml"):
        publish(folder, NEW)


def test_a_manifest_has_no_say_outside_its_folder(folder):
    (folder.parent / "mine").write_bytes(b"mine")
    (folder / MANIFEST).write_text(json.dumps({"../mine": digest(b"mine")}))
    publish(folder, {"a": b""})
    assert (folder.parent / "mine").exists()


def test_checking_leaves_nothing(tmp_path):
    check_writable(tmp_path / "a" / "b", NEW)
    check_writable(tmp_path, NEW)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("attempt", [check_writable, publish])
@pytest.mark.parametrize("name", ["config.yaml", "config.yaml/below", "new/" + "x" * 300])
def test_an_impossible_path_is_refused(folder, attempt, name):
    with pytest.raises(InputError, match="Cannot write results here"):
        attempt(folder / name, NEW)


def test_a_folder_without_write_access_is_refused(folder, monkeypatch):
    def refuse(*_):  # Real permissions would not stop root.
        raise OSError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(InputError, match="Permission denied"):
        check_writable(folder, NEW)
