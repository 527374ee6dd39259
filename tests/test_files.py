import os
from unittest.mock import Mock

import pytest

from fen_lasnet_d2.files import remembered


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "fen-lasnet-d2" / "shelf"


def ask(key, answer, most_bytes=10_000):
    """What came back, and whether it had to be made."""
    make = Mock(return_value=answer)
    return remembered("shelf", key, make, most_bytes), make.called


def test_a_result_is_made_once_for_each_key(shelf):
    assert ask("a\n", b"one\ntwo") == (b"one\ntwo", True)
    assert ask("b", b"three") == (b"three", True)
    assert ask("a\n", b"") == (b"one\ntwo", False)
    assert len(list(shelf.iterdir())) == 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"!"]
)
def test_a_damaged_entry_is_replaced(shelf, damage):
    ask("a", b"right")
    (entry,) = shelf.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [ask("a", b"right") for _ in range(2)] == [(b"right", True), (b"right", False)]


def test_another_keys_entry_is_not_taken(shelf):
    ask("a", b"same"), ask("b", b"size")
    first, second = shelf.iterdir()
    contents = first.read_bytes(), second.read_bytes()
    second.write_bytes(contents[0]), first.write_bytes(contents[1])
    assert ask("a", b"same") == (b"same", True)


def test_an_unusable_cache_costs_only_time(shelf, monkeypatch):
    shelf.parent.write_text("a file where the folder should be")
    assert [ask("a", b"right") for _ in range(2)] == [(b"right", True)] * 2
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setattr("pathlib.Path.home", Mock(side_effect=RuntimeError("no home")))
    assert ask("a", b"right") == (b"right", True)


def test_the_least_recently_used_goes_first(shelf):
    def age():
        for entry in shelf.iterdir():
            os.utime(entry, (0, entry.stat().st_mtime - 60))

    for key in "abac":
        ask(key, bytes(4000))
        age()
    assert sum(entry.stat().st_size for entry in shelf.iterdir()) <= 10_000
    assert [ask(key, bytes(4000))[1] for key in "acb"] == [False, False, True]
