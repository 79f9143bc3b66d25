"""Small files that unzip to something vast."""

import gzip
import io
import tracemalloc

import pytest

from greenroom_service.upkeep import files
from greenroom_service.upkeep.lines import BackupStart, SavedApp

START = BackupStart(1, 0, "fingerprint", 16, {0: 0})
FIRST = (
    b'{"kind":"greenroom-backup","format":1,"made":0,"fingerprint":"f",'
    b'"partitions":1,"signing_keys":{}}\n'
)


def read(content, **options):
    return files.BackupReader(io.BytesIO(content), lambda *_: None, **options)


def vast(byte, megabytes):
    return gzip.compress(byte * 2**20) * megabytes


def test_a_giant_line_is_refused_without_being_held(spare, run, tmp_path):
    giant = gzip.compress(FIRST + b'{"kind":"game","id":"') + vast(b"x", 600)
    tracemalloc.start()
    try:
        with pytest.raises(files.BadFile, match="a line of over 256 MB"):
            read(giant)
        assert tracemalloc.get_traced_memory()[1] < 8 * files.PIECE
    finally:
        tracemalloc.stop()
    (tmp_path / "giant").write_bytes(giant)
    [line] = run("restore", tmp_path / "giant", on=spare, status=2).splitlines()
    assert "over 256 MB" in line


def test_a_billion_empty_lines_are_refused_at_the_first():
    with pytest.raises(files.BadFile, match="is damaged"):
        read(gzip.compress(FIRST) + vast(b"\n", 1000))


def test_a_line_of_many_pieces_is_read_back_and_one_too_long_is_never_written(monkeypatch):
    monkeypatch.setattr(files, "LONGEST_LINE", 4 * files.PIECE)
    writer = files.BackupWriter(file := io.BytesIO())
    long = SavedApp("long", "x" * 3 * files.PIECE)
    writer.write(START)
    writer.write(long)
    with pytest.raises(ValueError, match="could not be read back"):
        writer.write(SavedApp("too long", "x" * 4 * files.PIECE))
    writer.end({})
    assert list(read(file.getvalue()))[:-1] == [START, long]


def test_what_follows_a_giant_line_can_be_salvaged(monkeypatch):
    monkeypatch.setattr(files, "LONGEST_LINE", 4 * files.PIECE)
    app = b'{"kind":"app","id":"%b","record":""}\n'
    saved = read(FIRST + app % (b"x" * 9 * files.PIECE) + app % b"after", salvage=True)
    assert list(saved)[1:] == [SavedApp("after", "")]
