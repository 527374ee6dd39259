import errno
import ntpath
import os
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from fen_lasnet_d2.files import cached_bytes, path_from, replacing, try_lock


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "fen-lasnet-d2" / "folder"


def ask(key, answer, most_bytes=10_000):
    """What came back, and whether it had to be made."""
    make = Mock(return_value=answer)
    return cached_bytes("folder", key, make, most_bytes), make.called


def test_a_result_is_made_once_for_each_key(folder):
    assert ask("a\n", b"one\ntwo") == (b"one\ntwo", True)
    assert ask("b", b"three") == (b"three", True)
    assert ask("a\n", b"") == (b"one\ntwo", False)
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"!"]
)
def test_a_damaged_entry_is_replaced(folder, damage):
    ask("a", b"right")
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [ask("a", b"right") for _ in range(2)] == [(b"right", True), (b"right", False)]


def test_another_keys_entry_is_not_taken(folder):
    ask("a", b"same"), ask("b", b"size")
    first, second = folder.iterdir()
    contents = first.read_bytes(), second.read_bytes()
    second.write_bytes(contents[0]), first.write_bytes(contents[1])
    assert ask("a", b"same") == (b"same", True)


def test_an_unusable_cache_costs_only_time(folder, monkeypatch):
    folder.parent.write_text("a file where the folder should be")
    assert [ask("a", b"right") for _ in range(2)] == [(b"right", True)] * 2
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setattr("pathlib.Path.home", Mock(side_effect=RuntimeError("no home")))
    assert ask("a", b"right") == (b"right", True)


def test_the_least_recently_used_goes_first(folder):
    def age():
        for entry in folder.iterdir():
            os.utime(entry, (0, entry.stat().st_mtime - 60))

    for key in "abac":
        ask(key, bytes(4000))
        age()
    assert sum(entry.stat().st_size for entry in folder.iterdir()) <= 10_000
    assert [ask(key, bytes(4000))[1] for key in "acb"] == [False, False, True]


def test_a_file_is_written_in_a_folder_with_ordinary_permissions(tmp_path):
    (tmp_path / "plain").mkdir()
    with replacing(tmp_path / "a") as partial:
        partial.write_text("whole")
        assert partial.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode
    with pytest.raises(KeyError), replacing(tmp_path / "a") as partial:
        partial.write_text("half")
        raise KeyError
    assert (sorted(os.listdir(tmp_path)), (tmp_path / "a").read_text()) == (["a", "plain"], "whole")


def test_the_way_to_another_drive_is_absolute(monkeypatch):
    monkeypatch.setattr("fen_lasnet_d2.files.os", SimpleNamespace(path=ntpath))
    assert path_from(r"C:\out", r"C:\photos\a.jpg") == "../photos/a.jpg"
    assert path_from(r"C:\out", r"D:\photos\a.jpg") == "D:/photos/a.jpg"


@pytest.mark.parametrize(
    ("error", "is_free"),
    [(None, True), (OSError(errno.EACCES, "held"), False), (OSError(errno.EINVAL, "no"), True)],
)
def test_locking_on_windows(monkeypatch, error, is_free):
    msvcrt = Mock(locking=Mock(side_effect=error))
    monkeypatch.setitem(sys.modules, "msvcrt", msvcrt)
    monkeypatch.setattr("fen_lasnet_d2.files.sys", SimpleNamespace(platform="win32"))
    assert try_lock(Mock(fileno=lambda: 7)) == is_free
    msvcrt.locking.assert_called_once_with(7, msvcrt.LK_NBLCK, 1)
