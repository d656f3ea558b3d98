"""The zip file, as a reader meets it from its list at the end or from the front."""

import struct
import zlib
from io import BytesIO
from random import Random
from zipfile import ZipFile

import pytest

import xlnet
from xlnet.xlsx import packing

_DRAW = Random(1)
PARTS = {
    "empty": [],
    "small": [b"one", b"", b"two"],
    "ends with a block": [_DRAW.randbytes(100)],
    "many blocks": [_DRAW.randbytes(_DRAW.randrange(40)) * 3 for _ in range(200)],
}


@pytest.fixture
def packed(monkeypatch):
    monkeypatch.setattr(packing, "_BLOCK_BYTES", 100)
    file = BytesIO()
    with ZipFile(file, "w") as package:
        packing.pack(package, file, PARTS.items())
        packing.pack(package, file, [("added later", [b"seal"])])
    return file


def test_every_part_comes_back_whole_and_in_order(packed):
    with ZipFile(packed) as package:
        found = [(name, package.read(name)) for name in package.namelist()]
    assert found == [*((n, b"".join(p)) for n, p in PARTS.items()), ("added later", b"seal")]


def test_each_header_tells_the_truth_and_each_stream_ends(packed):
    packed.seek(0)
    for pieces in PARTS.values():
        content = b"".join(pieces)
        mark, method, crc, stored, size, *skipped = struct.unpack("<4s4xH4x3I2H", packed.read(30))
        assert (mark, method, crc, size) == (b"PK\3\4", 8, zlib.crc32(content), len(content))
        packed.read(sum(skipped))
        stream = zlib.decompressobj(-15)
        assert stream.decompress(packed.read(stored)) == content
        assert stream.eof and not stream.unused_data


def test_a_sheet_past_the_limit_is_refused_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "MAX_PART_BYTES", 500_000)
    with pytest.raises(xlnet.InputError, match=r"A sheet would take more than .* --iterations"):
        xlnet.build("xor", tmp_path / "xor.xlsx")
    assert not list(tmp_path.iterdir())
