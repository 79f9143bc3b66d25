"""The private Redis's files: mending what a power cut left, and explaining why they won't load."""

import mmap
import os
import re
import shlex
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from greenroom_service.launch.children import say
from greenroom_service.launch.redis_program import Build
from greenroom_service.settings import StartupError

Contents = bytes | mmap.mmap

FOLDER = "appendonlydir"
_MANIFEST = "appendonly.aof.manifest"
_MULTI, _EXEC = b"*1\r\n$5\r\nMULTI\r\n", b"*1\r\n$4\r\nEXEC\r\n"
_COUNT = re.compile(rb"\*([1-9]\d{0,9})\r\n")
_LENGTH = re.compile(rb"\$(\d{1,10})\r\n")
_CUT_SHORT = re.compile(rb"(?:[*$]\d*\r?|\r)?\0*+\Z")
_WRITER = re.compile(rb"\xfa.(redis|valkey)-ver.(\d+(?:\.\d+)+)", re.DOTALL)


def written_by(data_dir: Path) -> Build | None:
    """The build that last compacted the files, as the head of its snapshot says."""
    with suppress(OSError, IndexError), _listed(data_dir, "b")[0].open("rb") as base:
        if found := _WRITER.search(base.read(64)):
            return Build.named(found[1], found[2])
    return None


def require_manifest(data_dir: Path) -> None:
    """Without its list of the files, Redis would start empty, and write over them."""
    folder = data_dir / FOLDER
    # A first start that was cut short leaves an empty snapshot and an empty log, both number 1.
    used = set(folder.glob("appendonly.aof.*.*.*")) - {folder / "appendonly.aof.1.base.rdb"}
    if not (folder / _MANIFEST).exists() and any(path.stat().st_size for path in used):
        raise StartupError(
            f"{folder / _MANIFEST} is missing, so the games beside it can't be loaded. Put it "
            f"back, or move {folder} away and run `greenroom restore` with your latest backup."
        )


def mend_torn_tail(data_dir: Path, spare_bytes: int) -> None:
    """Redis answers only once a write is on disk, so nobody was told of one that is unfinished."""
    for path in _listed(data_dir, "i")[-1:]:
        with _mapped(path) as contents:
            size = len(contents)
            if contents[-len(_EXEC) :] == _EXEC:  # as most end, which saves reading it all
                return
            whole, torn = survey(contents)
        if whole == size or not torn:
            return
        copy = data_dir / f"{path.name}.torn-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}"
        all_fits = size < spare_bytes
        with path.open("r+b") as file, copy.open("ab") as kept:
            copy.chmod(0o600)
            file.seek(0 if all_fits else whole)
            shutil.copyfileobj(file, kept)
            kept.flush()
            os.fsync(kept.fileno())
            file.truncate(whole)
            os.fsync(file.fileno())
        say(
            f"{path} ended in an unfinished write, as after a power cut, so its last "
            f"{size - whole:,} bytes were dropped. {'The file as it was' if all_fits else 'That'} "
            f"is kept in {copy}, which you may delete."
        )


def survey(contents: Contents) -> tuple[int, bool]:
    """Where the last whole write ends, and whether the rest is only one cut short, or zeros."""
    at = whole = 0
    in_transaction = False
    while count := _COUNT.match(contents, at):
        start, at = at, count.end()
        for _ in range(int(count[1])):
            length = _LENGTH.match(contents, at)
            if not length:
                return whole, _is_torn(contents, whole, at)
            at = length.end() + int(length[1])
            if contents[at : at + 2] != b"\r\n":
                return whole, _is_torn(contents, whole, at)
            at += 2
        if at - start <= len(_MULTI) and contents[start:at] in (_MULTI, _EXEC):
            in_transaction = contents[start:at] == _MULTI
        if not in_transaction:
            whole = at
    return whole, _is_torn(contents, whole, at)


def _is_torn(contents: Contents, whole: int, stuck_at: int) -> bool:
    # A damaged length can reach past the end too, but over writes that were finished.
    return bool(_CUT_SHORT.match(contents, stuck_at)) and contents.find(_EXEC, whole) < 0


def remedy(data_dir: Path, running: Build) -> str:
    """What is wrong with files that Redis has refused to load, and what to do."""
    writer = written_by(data_dir)
    if writer and not running.surely_reads(writer):
        return (
            f"The games in {data_dir} were written by {writer}, and {running} can't read them. "
            f"Put {writer} or later on PATH. To change builds, run `greenroom backup` with that "
            "one, and `greenroom restore` into a new --data-dir that holds the same secret."
        )
    folder = data_dir / FOLDER
    restore = f"move {folder} away and run `greenroom restore` with your latest backup"
    for path in _listed(data_dir, "i")[-1:]:
        with _mapped(path) as contents:
            whole, size = survey(contents)[0], len(contents)
        if whole < size:
            return (
                f"{path} is damaged after byte {whole:,} of {size:,}, and was left as it is. "
                f"Copy {folder} somewhere safe. Then either keep the moves before the damage, "
                f"with `truncate -s {whole} {shlex.quote(str(path))}`, or {restore}. "
                "Each loses the moves made since, so choose the later."
            )
    return f"{folder} can't be loaded, and was left as it is. If it is damaged, {restore}."


def _listed(data_dir: Path, kind: str) -> list[Path]:
    """Oldest first: `b` is the snapshot, and `i` the logs of writes since. Redis names any lost."""
    folder = data_dir / FOLDER
    with suppress(FileNotFoundError):
        manifest = (folder / _MANIFEST).read_text(errors="replace")
        names = re.findall(rf"^file ([\w.]+) seq \d+ type {kind}\b", manifest, re.MULTILINE)
        return [folder / name for name in names if (folder / name).exists()]
    return []


@contextmanager
def _mapped(path: Path) -> Iterator[Contents]:
    if not path.stat().st_size:  # which can't be mapped
        yield b""
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
        yield contents
