"""A task has one holder everywhere. The hub is real, and each test does the relays' work at its own pace."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from unittest.mock import patch

import pytest

from tests.db.clones import Clone
from tests.support import Clock
from tests.team.conftest import execute
from tests.team.fleet import WAYPOST, fleet
from tests.team.proxy import Proxy
from waypost.briefing import prime
from waypost.db import leases, membership
from waypost.db.hub import connection
from waypost.db.hub.errors import HubUnreachable
from waypost.db.membership import Membership
from waypost.errors import BadInput, NothingReady, Refused
from waypost.operations import (
    claims,
    conflicts,
    handoffs,
    hooks,
    messages,
    queries,
    reviews,
    starting,
    status,
    tasks,
    undo,
)
from waypost.team import arbitration, claiming, link, replication
from waypost.views import listing

NOW, YEAR = 1_800_000_000, 365 * 86400


class Machine(Clone):
    """A store whose relay works only when it is asked to."""

    def __init__(self, folder, clock, hub):
        super().__init__(str(folder), clock)
        self.name, self.hub, self.is_cut_off = folder.name, hub, False

    def here(self):
        return patch.dict(os.environ, WAYPOST_MACHINE=self.name)

    def join(self):
        membership.write(self.store.folder, Membership(self.hub.url, "shop", f"store-{self.name}"))

    def do(self, name, operation, *args, **kwargs):
        with self.here():
            return self.session(name).run(operation, *args, **kwargs)

    def answer(self, request):
        assert not self.store.is_writing
        if self.is_cut_off:
            raise HubUnreachable("The hub is out of reach.")
        return arbitration.answer(self.store, self.hub, json.loads(json.dumps(request)), self.clock)

    def relay(self):
        with self.here():
            replication.exchange(self.store, self.hub)
        self.beat()

    def beat(self):
        with self.here():
            arbitration.beat(self.store, self.hub, self.clock)

    def task(self, id):
        return self.do("dev", queries.task, id)

    def holder(self, id):
        return (claim := self.task(id).claim) and f"{claim.holder}@{claim.machine}"

    def news(self, name):
        with self.here():
            return " ".join(item.text for item in self.session(name).news().items)


class Team:
    """Two machines, whose clocks are a year apart."""

    def __init__(self, url, a, b):
        self.url, self.a, self.b = url, a, b

    def settle(self):
        for machine in (self.a, self.b, self.a, self.b):
            machine.relay()

    def new(self, title="Round the totals", **fields):
        id = self.a.do("dev", tasks.create, title, **fields).id
        self.settle()
        return id

    def lapse(self):
        """A lease passes on the server's clock."""
        execute(self.url, "UPDATE waypost_shop.claims SET expires = expires - interval '31 minutes'")

    def pass_a_lease(self):
        self.lapse()
        for machine in (self.a, self.b):
            machine.clock.advance(minutes=31)

    def rows(self):
        return {held.task: held for held in self.a.hub.presence().claims}

    def holders(self, id):
        self.settle()
        assert self.a.tables() == self.b.tables()
        return self.a.holder(id)


@pytest.fixture(scope="module")
def database(server):
    execute(server.url(), "CREATE DATABASE arbitration")
    connection.create(server.url("arbitration"), "shop").close()
    yield server.url("arbitration")
    execute(server.url(), "DROP DATABASE arbitration WITH (FORCE)")


@pytest.fixture
def team(database, tmp_path, monkeypatch):
    emptied = "".join(f"DELETE FROM waypost_shop.{table};" for table in ("events", "claims", "agents"))
    execute(database, f"{emptied} UPDATE waypost_shop.project SET last_seq = 0")
    with ExitStack() as stack:
        machines = {}
        for name, time in (("a", NOW + YEAR), ("b", NOW)):
            made = Machine(tmp_path / name, Clock(time), stack.enter_context(connection.connect(database)))
            stack.enter_context(closing(made.store))
            made.join()
            machines[made.store.folder] = made
        monkeypatch.setattr(link, "ask", lambda folder, request, _: machines[folder].answer(request))
        monkeypatch.setattr(link, "wait_briefly", lambda _: None)
        monkeypatch.setattr("waypost.team.starting.ensure_relay", lambda *_, **__: False)
        yield Team(database, *machines.values())


@contextmanager
def cut_off(machine):
    machine.is_cut_off = True
    yield
    machine.is_cut_off = False


def test_the_second_claim_loses_before_the_first_ones_event_has_left(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    for way in (
        lambda: team.b.do("amber", claims.claim, id),
        lambda: team.b.do("dev", tasks.update, id, title="Changed", status="in_progress"),
        lambda: team.b.do("dev", tasks.claim_all, [id]),
        lambda: team.b.do("dev", lambda call: starting._reserve(call, starting._Steps(), id, "claude")),
    ):
        with pytest.raises(Refused, match="is claimed by amber on a"):
            way()
    assert team.holders(id) == "amber@a"
    assert team.b.task(id).title == "Round the totals"


def test_claims_take_few_round_trips(team):
    first, second, third, *rest = (team.new(f"Task {n}") for n in range(6))
    team.a.do("amber", claims.claim, first)
    team.a.do("birch", claims.claim, second)
    with Proxy(team.url) as proxy, connection.connect(proxy.url) as team.b.hub:

        def trips(operation, *args, **kwargs):
            before = proxy.round_trips
            return team.b.do("cedar", operation, *args, **kwargs), proxy.round_trips - before

        task, count = trips(claims.claim_next)
        assert (task.id, count) == (third, 1)
        assert trips(tasks.claim_all, rest)[1] == 1
        team.a.do("amber", claims.release, first)
        team.a.relay()
        team.b.relay()
        team.a.relay()
        team.a.do("birch", claims.release, second)
        replication.exchange(team.a.store, team.a.hub)
        assert trips(claims.claim, second)[1] == 3  # the release has to be fetched first


def test_several_claims_are_all_or_none(team):
    free, taken = team.new(), team.new()
    team.a.do("amber", claims.claim, taken)
    with pytest.raises(Refused, match="Nothing was changed"):
        team.b.do("dev", tasks.claim_all, [free, taken])
    assert (team.b.holder(free), list(team.rows())) == (None, [taken])


def test_a_task_that_was_closed_elsewhere_cannot_be_claimed(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    team.a.do("amber", status.close, [id])
    team.a.beat()
    with pytest.raises(Refused, match="claimed by amber"):  # the close is still unsent
        team.b.do("birch", claims.claim, id)
    team.a.relay()
    assert not team.rows()
    with pytest.raises(Refused, match="is closed"):
        team.b.do("birch", claims.claim, id)
    assert not team.rows()
    with pytest.raises(NothingReady):
        team.b.do("birch", claims.claim_next)


def test_a_task_that_was_just_made_or_released_elsewhere_can_be(team):
    id = team.a.do("dev", tasks.create, "New").id
    team.a.relay()
    team.b.do("birch", claims.claim, id)
    team.settle()
    team.b.do("birch", claims.release, id)
    replication.exchange(team.b.store, team.b.hub)
    assert team.a.do("amber", claims.claim_next).id == id
    team.a.do("amber", claims.release, id)
    team.a.do("cedar", claims.claim, id)
    assert team.holders(id) == "cedar@a"


@pytest.mark.parametrize("ending", ["its lease runs out", "its relay gives it back"])
def test_a_grant_whose_claimer_died_ends(team, ending, monkeypatch):
    id = team.new()
    dying = patch("waypost.db.call.Call.restart", side_effect=SystemExit)
    with dying, patch.object(claiming, "_give_back"), pytest.raises(SystemExit):
        team.a.do("dev", claims.claim, id)
    team.settle()
    for machine in (team.a, team.b):
        with pytest.raises(Refused, match="claimed by dev"):
            machine.do("birch", claims.claim, id)
    if ending == "its lease runs out":
        team.lapse()
    else:
        monkeypatch.setattr(arbitration, "ABANDONED_SECONDS", 0)
        team.a.beat()
    team.b.do("birch", claims.claim, id)
    assert team.holders(id) == "birch@b"


def test_an_unused_grant_ages_through_new_connections(team, monkeypatch):
    id = team.new()
    dying = patch("waypost.db.call.Call.restart", side_effect=SystemExit)
    with dying, patch.object(claiming, "_give_back"), pytest.raises(SystemExit):
        team.a.do("dev", claims.claim, id)
    team.settle()
    monkeypatch.setattr(arbitration, "ABANDONED_SECONDS", 0)
    with connection.connect(team.a.hub.url) as again, patch.object(team.a, "hub", again):
        team.a.beat()  # the first only learns what the hub holds
        team.a.beat()
    team.b.do("birch", claims.claim, id)
    assert team.holders(id) == "birch@b"


@pytest.mark.parametrize("dead", "ab")
def test_a_dead_machines_task_returns_with_its_checkpoint_and_its_late_close_is_refused(team, dead):
    old, new = (team.a, team.b) if dead == "a" else (team.b, team.a)
    id = team.new()
    old.do("amber", claims.claim, id)
    old.do("amber", handoffs.checkpoint, id, next="Round half up")
    team.settle()
    assert (new.task(id).claim.state, new.task(id).ready) == ("working", False)
    team.pass_a_lease()
    assert [task.id for task in new.do("amber", listing.page, "ready").items] == [id]
    assert new.do("amber", claims.claim_next).id == id
    assert "Round half up" in new.do("amber", prime.on_claim, id, "Claimed").briefing.text
    new.relay()
    old.do("amber", claims.heartbeat)
    old.beat()
    assert team.rows()[id].machine == new.name
    with pytest.raises(Refused, match=f"amber on {new.name} holds it now.*kept there as a note"):
        old.do("amber", status.close, [id], reason="Rounded")
    assert team.holders(id) == f"amber@{new.name}"
    assert any("Reason: Rounded" in line for line in new.lines())


def test_only_the_servers_clock_ends_a_lease(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    team.settle()
    team.b.clock.advance(seconds=YEAR)
    with pytest.raises(Refused, match="claimed by amber on a"):
        team.b.do("birch", claims.claim, id)
    team.b.beat()
    assert not team.b.task(id).ready


def test_a_lapsed_lease_that_nobody_took_is_revived(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    team.settle()
    team.pass_a_lease()
    team.a.do("amber", handoffs.checkpoint, id, next="Go on")
    with pytest.raises(Refused, match="claimed by amber on a"):
        team.b.do("birch", claims.claim, id)


def test_a_waiting_agent_keeps_its_claim_only_while_its_machine_lives(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    team.a.do("amber", hooks.wait)
    team.pass_a_lease()
    team.settle()
    assert not team.b.task(id).ready
    team.pass_a_lease()
    team.b.do("birch", claims.claim, id)
    team.b.relay()
    with pytest.raises(Refused, match="birch on b holds it now"):
        team.a.do("amber", status.close, [id])


def test_a_session_that_ends_frees_its_claim_at_once(team):
    first, second = team.new(), team.new()
    team.a.do("amber", tasks.claim_all, [first, second])
    team.settle()
    team.a.do("amber", hooks.leave, None)
    team.a.do("cedar", claims.claim, first)
    team.a.beat()
    team.b.do("birch", claims.claim, second)
    assert (team.holders(first), team.holders(second)) == ("cedar@a", "birch@b")


def test_a_close_written_while_cut_off_loses_and_its_agent_hears(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    team.settle()
    team.pass_a_lease()
    team.b.do("birch", claims.claim, id)
    with cut_off(team.a):
        team.a.do("amber", status.close, [id], reason="Rounded")
    assert team.holders(id) == "birch@b"
    assert "overrules your close" in team.a.news("amber")
    assert "birch on b does. Stop work" in team.a.news("amber")
    assert "Rounded" in team.b.do("dev", conflicts.conflict, id).sides[1].text
    with pytest.raises(Refused, match="Cannot undo"):
        team.a.do("amber", undo.undo)
    team.b.do("birch", status.close, [id], reason="Done properly")
    team.settle()
    assert team.a.task(id).reason == "Done properly"


def test_the_same_name_on_another_machine_has_no_authority(team):
    id = team.new()
    team.b.do("amber", claims.heartbeat)
    team.a.do("amber", claims.claim, id)
    team.a.do("dev", messages.note, id, "For the holder")
    team.settle()
    for operation, *args in (
        (status.close, [id]),
        (claims.release, id),
        (claims.claim, id),
        (status.defer, id),
    ):
        with pytest.raises(Refused, match="is claimed by amber on a"):
            team.b.do("amber", operation, *args)
    with pytest.raises(BadInput, match="You hold no claim"):
        team.b.do("amber", status.close)
    assert "Your work" in team.a.do("amber", prime.prime).briefing.text
    assert "Your work" not in team.b.do("amber", prime.prime).briefing.text
    assert ("For the holder" in team.a.news("amber"), team.b.news("amber")) == (True, "")
    assert [leases.current_task(one.store.sql, "amber") for one in (team.a, team.b)] == [id, None]


def test_take_wins_and_the_old_holder_hears(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    team.b.do("amber", claims.claim, id, take=True)
    assert team.holders(id) == "amber@b"
    assert "amber on b does. Stop work" in team.a.news("amber")


def test_a_persons_claim_never_lapses_and_can_be_released_from_elsewhere(team):
    id = team.new()
    team.a.do("dev", claims.claim, id)
    team.settle()
    team.pass_a_lease()
    team.b.beat()
    assert team.b.task(id).claim.state == "held"
    with pytest.raises(Refused, match="claimed by dev on a"):
        team.b.do("dev", claims.claim, id)
    team.b.do("dev", claims.release, id)
    team.b.do("birch", claims.claim, id)
    assert team.holders(id) == "birch@b"


def test_work_that_is_sent_back_is_leased_by_its_own_machine(team):
    id = team.new()
    team.b.do("amber", claims.heartbeat)
    team.a.do("amber", claims.claim, id)
    team.a.do("amber", handoffs.submit, id, done="All")
    team.settle()
    with cut_off(team.b), pytest.raises(Refused, match="needs the team's hub"):
        team.b.do("dev", reviews.send_back, id, reason="No test")
    team.b.do("dev", reviews.send_back, id, reason="No test")
    assert team.holders(id) == "amber@a"
    assert team.rows()[id].store == "store-a"
    assert ("No test" in team.a.news("amber"), team.b.news("amber")) == (True, "")
    assert team.a.task(id).claim.state == team.b.task(id).claim.state == "working"


def test_undo_cannot_restore_a_claim_that_another_has_since(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    team.a.do("amber", claims.release, id)
    team.settle()
    team.a.do("amber", undo.undo)
    with pytest.raises(Refused, match="claimed by amber on a"):
        team.b.do("birch", claims.claim, id)
    team.a.do("amber", claims.release, id)
    team.settle()
    team.b.do("birch", claims.claim, id)
    with pytest.raises(Refused, match="claimed by birch on b"):
        team.a.do("amber", undo.undo)
    assert team.holders(id) == "birch@b"


def test_an_offline_claim_loses_to_a_granted_one_unless_a_person_chooses_it(team):
    id = team.new()
    team.b.do("birch", claims.claim, id)
    with cut_off(team.a):
        with pytest.raises(Refused, match=f"out of reach.*waypost claim {id} --offline"):
            team.a.do("amber", claims.claim_next)
        team.a.do("amber", claims.claim, id, offline=True)
    assert team.holders(id) == "birch@b"
    assert "overrules your claim" in team.a.news("amber")
    team.a.clock.advance(minutes=31)
    with pytest.raises(Refused, match="only the hub can"):
        team.a.do("amber", claims.claim, id, take=True, offline=True)
    with pytest.raises(NothingReady):
        team.a.do("amber", claims.claim_next, offline=True)
    team.b.do("dev", conflicts.resolve, id, 2)
    assert team.holders(id) == "amber@a"
    assert team.rows()[id].store == "store-a"


@pytest.mark.parametrize("how", ["offline", "before joining", "forgotten"])
@pytest.mark.parametrize("name", ["amber", "dev"])
def test_the_hub_learns_of_a_claim_that_it_lacks(team, how, name):
    id = team.new()
    if how == "before joining":
        membership.remove(team.a.store.folder)
    team.a.do(name, claims.claim, id, offline=how == "offline")
    team.a.join()
    execute(team.url, "DELETE FROM waypost_shop.claims; UPDATE waypost_shop.project SET last_fence = 0")
    team.a.beat()
    with pytest.raises(Refused, match=f"claimed by {name} on a"):
        team.b.do("birch", claims.claim, id)
    team.settle()
    team.pass_a_lease()
    assert team.b.task(id).ready == (name == "amber")
    team.b.do("birch", claims.claim, id, take=name == "dev")
    assert team.holders(id) == "birch@b"


def test_a_dead_machines_claim_lapses_though_a_restored_hub_has_forgotten_it(team):
    id = team.new()
    team.a.do("amber", claims.claim, id)
    team.a.relay()
    execute(team.url, "DELETE FROM waypost_shop.claims")
    team.b.relay()
    with pytest.raises(Refused, match="claimed by amber on a"):
        team.b.do("birch", claims.claim, id)
    team.pass_a_lease()
    team.b.do("birch", claims.claim, id)
    assert team.holders(id) == "birch@b"


def test_a_start_keeps_the_task_for_its_agent_everywhere(team):
    id = team.new()
    agent = team.a.do("dev", lambda call: starting._reserve(call, starting._Steps(), id, "claude"))
    with pytest.raises(Refused, match="claimed by a starting agent on a"):
        team.b.do("birch", claims.claim, id)
    team.a.do(agent, claims.claim, id)
    assert team.holders(id) == f"{agent}@a"


def test_a_grant_that_a_later_one_has_overtaken_is_not_used(team):
    id, answer = team.new(), team.a.answer

    def slow(request):
        team.a.answer, ruling = answer, answer(request)
        team.b.do("birch", claims.claim, id, take=True)
        team.b.do("birch", claims.release, id)
        team.settle()
        return ruling

    team.a.answer = slow
    team.a.do("amber", claims.claim, id)
    fences = [json.loads(line)["fields"].get("state", {}).get("fence") for line in team.a.lines()[1:]]
    assert fences[-1] > fences[-2]
    assert team.holders(id) == "amber@a"


def test_with_real_relays_racers_get_a_task_each_and_a_lost_hub_names_offline(tmp_path, hub_url):
    with Proxy(hub_url) as proxy, fleet(tmp_path, hub_url, relays=True) as made:
        a, b = made.add("a"), made.add("b", proxy.url)
        ids = [a.run(tasks.create, f"Task {n}").id for n in range(4)]
        made.agree()

        def race(machine, name):
            env = os.environ | {"WAYPOST_MACHINE": machine.name}
            command = [WAYPOST, "claim", "--next", "--as", name, "--json"]
            return subprocess.run(command, cwd=machine.home, env=env, capture_output=True, check=True).stdout

        with ThreadPoolExecutor(3) as pool:
            said = list(pool.map(race, (a, a, b), ("amber", "birch", "amber")))
        assert sorted(json.loads(one)["id"] for one in said) == sorted(ids[:3])
        made.agree()
        proxy.refuse()
        refused = b.command("claim", ids[3], "--as", "cedar")
        assert (refused.returncode, f"waypost claim {ids[3]} --offline" in refused.stderr) == (3, True)
        assert b.command("claim", ids[3], "--as", "cedar", "--offline").returncode == 0
