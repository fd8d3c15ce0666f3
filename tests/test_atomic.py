import errno
import os
from pathlib import Path

import pytest

from sktopic._files.atomic import atomic_write, check_writable

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture(autouse=True, params=["as here", "no nameless files", "no links"])
def system(request, monkeypatch):
    def refuse(*_, **__):
        raise FileNotFoundError

    if request.param == "no nameless files":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    if request.param == "no links":
        monkeypatch.setattr(os, "link", refuse)


def write(path, content, then=None):
    with atomic_write(path) as file:
        file.write(content)
        if then:
            raise then


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failure_keeps_the_old_file_and_leaves_nothing(tmp_path, failure):
    path = tmp_path / "file"
    write(path, b"old")
    with pytest.raises(failure):
        write(path, b"new", then=failure)
    check_writable(path)
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_is_named_by_the_file_and_another_file_keeps_its_name(tmp_path):
    for given, named in (None, str(tmp_path / "file")), ("input.csv", "input.csv"):
        with pytest.raises(OSError, match="No space") as caught:
            write(tmp_path / "file", b"new", then=OSError(errno.ENOSPC, "No space", given))
        assert caught.value.filename == named


def test_a_file_that_is_held_open_as_on_windows_is_named(tmp_path, monkeypatch):
    def refuse(draft, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(draft))

    write(path := tmp_path / "topics.xlsx", b"old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError, match="close it") as caught:
        write(path, b"new")
    assert caught.value.filename == str(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


@posix_only
def test_permissions_and_links_are_kept(tmp_path):
    path, link, plain = tmp_path / "file", tmp_path / "link", tmp_path / "plain"
    write(path, b"old")
    plain.touch()
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    link.symlink_to(path)
    write(link, b"new")
    assert link.is_symlink()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o640)


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe, b"new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()


@pytest.mark.parametrize(
    ("name", "error"), [("missing/file", FileNotFoundError), (".", IsADirectoryError)]
)
def test_an_unwritable_path_is_named(tmp_path, name, error):
    with pytest.raises(error, match="folder") as caught:
        check_writable(tmp_path / name)
    assert caught.value.filename == str(tmp_path / name)
