"""Writing a results folder, so that it holds one run whole and users' files come to no harm.

A file is ours if its bytes still have the hash in the manifest. Under the folder's lock, ours are
replaced in steps that can be cut short anywhere:

1. The new files are written to DRAFT, inside the folder. An unfinished draft is thrown away.
2. DRAFT is renamed READY. From here on, whoever finds it finishes the job.
3. All the old files go, and only then do the new ones move in, so the two never meet.
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from overfit.core.errors import InputError

MANIFEST, LOCK = ".overfit-manifest.json", ".overfit-lock"
DRAFT, READY = ".overfit-draft", ".overfit-ready"


def check_writable(folder: Path, names: Iterable[str] = ()) -> None:
    """Refuse now, before any computing, what `publish` would refuse for files of these names."""
    with _writing(folder):
        _probe(Path(os.path.realpath(folder)))
        if folder.is_dir():
            with settled(folder):
                _refuse_clashes(folder, names)


def publish(folder: Path, files: Mapping[str, bytes], *, keep: bool = False) -> None:
    """Make `files` the folder's results. With `keep`, the earlier run's other files stay."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK):
            try:
                _recover(folder)
                _refuse_clashes(folder, files)
                hashes = read_manifest(folder) if keep else {}
                hashes |= {name: digest(data) for name, data in files.items()}
                manifest = json.dumps(hashes, indent=2, sort_keys=True).encode() + b"\n"
                (folder / DRAFT).mkdir()
                for name, data in {**files, MANIFEST: manifest}.items():
                    _write(folder / DRAFT / name, data)
                (folder / DRAFT).rename(folder / READY)
                _install(folder)
            except BaseException:
                with suppress(OSError):
                    _recover(folder)
                raise


@contextmanager
def settled(folder: Path) -> Iterator[None]:
    """Holds the folder against other runs, once any interrupted write is finished or undone."""
    with ExitStack() as stack:
        # Where nobody has locked, nobody is writing. A reader may have no right to the lock.
        if (folder / LOCK).exists():
            with suppress(OSError):
                stack.enter_context(FileLock(folder / LOCK))
        _recover(folder)
        yield


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_manifest(folder: Path) -> dict[str, str]:
    """The recorded hashes by file name. A missing or damaged manifest vouches for nothing."""
    try:
        hashes = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return hashes if isinstance(hashes, dict) else {}


def own_files(folder: Path) -> set[str]:
    """The names of the files that overfit wrote and nobody has changed since."""
    hashes = read_manifest(folder)
    # Going by the folder's entries, a manifest cannot name anything outside it.
    listed = (path for path in folder.iterdir() if path.name in hashes)
    regular = (path for path in listed if path.is_file() and not path.is_symlink())
    return {path.name for path in regular if digest(path.read_bytes()) == hashes[path.name]}


def _recover(folder: Path) -> None:
    # Litter does no harm to a reader, who may have no right to remove it.
    shutil.rmtree(folder / DRAFT, ignore_errors=True)
    _install(folder)


def _install(folder: Path) -> None:
    """Step 3, if it is due. It can start again from wherever it stopped."""
    ready = folder / READY
    if not ready.is_dir() or ready.is_symlink():
        return
    if (ready / MANIFEST).exists():
        arriving, listed = (
            {path.name for path in ready.iterdir()} - {MANIFEST},
            read_manifest(ready),
        )
        for name in own_files(folder):
            if name in arriving or name not in listed:
                (folder / name).unlink()
        for name in arriving:
            if not os.path.lexists(folder / name):  # A user may have put one there since.
                (ready / name).rename(folder / name)
        (ready / MANIFEST).replace(folder / MANIFEST)
    shutil.rmtree(ready)


def _write(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # Some file systems only now find that they are full.


def _probe(folder: Path) -> None:
    """Raise the OSError that making `folder` and writing in it would, without making it."""
    existing = next((path for path in (folder, *folder.parents) if os.path.lexists(path)), folder)
    for part in folder.relative_to(existing).parts:
        with suppress(FileNotFoundError):  # Any other error means a name that cannot be used.
            (existing / part).lstat()
    # On Windows, tempfile would try other names for ever in a folder that refuses them all.
    trial = existing / f".overfit-{uuid.uuid4().hex}"
    try:
        _write(trial, b"room")
    finally:
        with suppress(OSError):
            trial.unlink()


def _refuse_clashes(folder: Path, names: Iterable[str]) -> None:
    ours = own_files(folder)
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            edited = name in read_manifest(folder)
            cause = "was changed after overfit wrote it" if edited else "was not written by overfit"
            fix = "Move or rename it, or choose another folder with --out."
            message = f"This file {cause}, so it will not be replaced. {fix}"
            raise InputError(message, place=str(folder / name))
    if os.name == "nt":
        for name in ours:  # This fails while a spreadsheet has the file open, as removing it would.
            (folder / name).rename(folder / name)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Mend that, or choose another folder with --out."
        message = f"Cannot write results here ({error.strerror}). {fix}"
        raise InputError(message, place=str(folder)) from error
