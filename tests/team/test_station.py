"""The relay's side of the store's folder."""

import fcntl
import os
import shutil

from waypost.db import membership
from waypost.team import link
from waypost.team.station import Station


def test_a_new_relay_keeps_a_request_that_only_looks_old(tmp_path):
    (tmp_path / "relay").mkdir()
    waiting, litter = (tmp_path / "relay" / f"1-{name}{link.ASKED}" for name in ("waiting", "litter"))
    for path in (waiting, litter):
        path.write_text("{}")
        os.utime(path, (0, 0))
    station = Station(str(tmp_path))
    with waiting.open() as asker:
        fcntl.flock(asker, fcntl.LOCK_EX)
        assert station.take() and not litter.exists()
        assert station.requests() == {str(waiting): {}}
    station.leave()


def test_a_copy_of_a_joined_folder_is_another_store_and_a_moved_one_is_not(tmp_path):
    (first := tmp_path / "first").mkdir()
    membership.write(str(first), membership.Membership("postgresql:///none", "shop", "one"))
    copy = shutil.copytree(first, tmp_path / "copy")
    assert membership.read(str(first.rename(tmp_path / "moved"))).store == "one"
    assert membership.read(str(copy)).store == membership.read(str(copy)).store != "one"
