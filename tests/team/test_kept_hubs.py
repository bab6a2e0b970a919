"""The hub that each release wrote must take a new member, who gets every record."""

from contextlib import chdir

import pytest

from tests.promises.release import put_store
from tests.promises.test_releases import assert_whole, every_release
from tests.promises.tour import Tour
from tests.support import repository
from tests.team.conftest import execute


@every_release
@pytest.mark.usefixtures("no_relays_left")
def test_a_fresh_store_joins_its_hub(release, hub_url, repo):
    run = Tour()
    if (dump := release / "hub.sql").exists():
        execute(hub_url, dump.read_text())
    else:  # that release had no teams, so its store starts one
        with chdir(founder := repository(repo.with_name("founder"))):
            put_store(release, founder)
            run(f"team create {hub_url} --project shop")
    run(f"team join {hub_url}")
    assert_whole(release)
    task = run.id("create 'Claimed at the hub'")
    run(f"claim {task} --as cedar")
    assert execute(hub_url, "SELECT holder FROM waypost_shop.claims WHERE task = %s", task) == [("cedar",)]
