import errno
import os

import pytest

from creaselab.formats.atomic import write_files
from creaselab_mesh.errors import InputError


def test_a_failed_write_harms_no_file(tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second"
    first.write_bytes(b"old")
    synced = []

    def fill_the_disk(descriptor):
        if synced:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        synced.append(descriptor)

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(InputError, match=r"second.*No space"):
        write_files({first: b"new", second: b"new"})
    assert first.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [first]


def test_a_link_and_its_target_mode_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_bytes(b"old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_files({link: b"new"})
    assert link.is_symlink()
    assert target.read_bytes() == b"new"
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("lacking", ["O_TMPFILE", "link"])
def test_a_disk_without_nameless_files_is_written_too(tmp_path, monkeypatch, lacking):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(os, "link", refuse) if lacking == "link" else monkeypatch.delattr(os, lacking, False)
    write_files({tmp_path / "a": b"new"})
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_pipe_or_a_loop_of_links_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for name, cause in (("pipe", "a device or a pipe"), ("loop", "symbolic links")):
        with pytest.raises(InputError, match=cause):
            write_files({tmp_path / name: b"new"})
    assert (tmp_path / "pipe").is_fifo()
