"""Entries come out of their packing whole, and damage is told as damage."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from greenroom_service.store.packing import pack_parts, unpack_parts
from tests.game.tables import bidding

PARTS = [list(record.parts) for record in bidding().records]


def test_threads_can_pack_side_by_side():
    def round_trip(parts):
        return all(unpack_parts(pack_parts(parts)) == parts for _ in range(500))

    with ThreadPoolExecutor(len(PARTS)) as threads:
        assert all(threads.map(round_trip, PARTS))


def test_an_entry_that_is_cut_or_padded_is_refused():
    packed = pack_parts(PARTS[-1])
    for damaged in [*(packed[:length] for length in range(len(packed))), packed + b"\0"]:
        with pytest.raises(ValueError, match="pack"):
            unpack_parts(damaged)


def test_a_damaged_size_is_refused_before_memory_is_set_aside_for_it():
    terabyte = b"\1\x28\xb5\x2f\xfd\xe0" + (2**40).to_bytes(8, "little") + b"\1\0\0"
    with pytest.raises(ValueError, match="its size is wrong"):
        unpack_parts(terabyte)


def test_what_cannot_be_compressed_still_comes_back():
    noise = [random.Random(0).randbytes(100_000).replace(b"\n", b" "), b"{}"]
    assert unpack_parts(pack_parts(noise)) == noise
