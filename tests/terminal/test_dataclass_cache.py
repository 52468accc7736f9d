"""The methods of dataclasses, kept from one start to the next."""

import dataclasses
import sys

import pytest

from builder.dataclass_cache import reusing_dataclass_methods


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    return tmp_path


def define(*names):
    with reusing_dataclass_methods():
        kind = dataclasses.make_dataclass("Point", names, frozen=True)
    assert "exec" not in vars(dataclasses)
    point = kind(*range(len(names)))
    assert dataclasses.asdict(point) == {name: at for at, name in enumerate(names)}
    with pytest.raises(dataclasses.FrozenInstanceError):
        point.x = 1


def test_the_file_is_written_again_only_when_a_class_has_changed(folder):
    define("x", "y")
    [file] = folder.rglob("*.methods")
    first = file.stat().st_ino
    define("x", "y")
    assert file.stat().st_ino == first
    define("y", "x")
    assert file.stat().st_ino != first


@pytest.mark.parametrize("content", [b"", b"\xff junk", b"N"])
def test_a_damaged_file_is_replaced(folder, content):
    define("x")
    [file] = folder.rglob("*.methods")
    file.write_bytes(content)
    define("x")
    assert file.read_bytes() != content


def test_it_works_where_nothing_can_be_written(folder, monkeypatch):
    (blocked := folder / "file").touch()
    monkeypatch.setattr(sys, "pycache_prefix", str(blocked))
    define("x")
