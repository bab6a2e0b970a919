"""Claims, leases and presence at the hub."""

from concurrent.futures import ThreadPoolExecutor

from tests.team.conftest import line
from tests.team.proxy import Proxy
from waypost.db.hub.connection import START, Agent, Asked, connect
from waypost.db.hub.values import PRESENCE

HOUR = 3_600_000


def ask(hub, store, token, *tasks, ended=(), **options):
    asked = [Asked(task, token, "amber", "laptop", **{"lease_ms": HOUR} | options) for task in tasks or "t"]
    return hub.claim(store, START, asked, ended)


def test_racing_stores_get_each_task_once(hub):
    def race(store):
        with connect(hub.url) as own:
            return [task for task in map(str, range(20)) if ask(own, store, store + task, task).fences]

    with ThreadPoolExecutor(4) as pool:
        won = [task for tasks in pool.map(race, "abcd") for task in tasks]
    assert sorted(map(int, won)) == list(range(20))


def test_a_claim_is_all_or_nothing_and_asking_again_changes_nothing(hub):
    granted = ask(hub, "one", "k1")
    assert ask(hub, "one", "k1") == granted
    lost = ask(hub, "two", "k2", "u", "t")
    assert (lost.fences, [held[:6] for held in lost.holders]) == (
        {},
        [("t", "k1", "amber", "laptop", "one", granted.fences["t"])],
    )
    assert [held.task for held in hub.presence().claims] == ["t"]


def test_a_live_claim_gives_way_only_to_one_who_names_it(hub):
    fences = [ask(hub, "one", "k1").fences["t"]]
    assert not ask(hub, "two", "k2", over_token="k1").fences
    assert not ask(hub, "two", "k2", over_token="k0", take=True).fences
    fences.append(ask(hub, "two", "k2", over_token="k1", take=True).fences["t"])
    fences.append(ask(hub, "two", "k3", over_token="k2").fences["t"])
    fences.append(ask(hub, "one", "k4", ended=["k3"]).fences["t"])
    assert fences == sorted(set(fences))
    assert ask(hub, "one", "k4", over_fence=2**60).fences["t"] > 2**60


def test_a_lease_is_renewed_by_its_store_alone_and_not_once_it_is_lost(hub):
    ask(hub, "one", "k1", lease_ms=0)
    assert hub.beat("two", "desk", {"k1": HOUR}).claims[0].ms_left <= 0
    assert hub.beat("one", "laptop", {"k1": HOUR}).claims[0].ms_left > HOUR / 2
    assert not ask(hub, "two", "k2").fences
    hub.beat("one", "laptop", {"k1": 0})
    assert ask(hub, "two", "k2", lease_ms=None).fences
    assert [(held.token, held.ms_left) for held in hub.beat("one", "laptop", {"k1": HOUR}).claims] == [
        ("k2", None)
    ]
    assert hub.beat("one", "laptop", {}, ["k2"]).claims == []


def test_a_claim_and_the_events_before_it_take_one_round_trip(hub):
    hub.send([line("a")])
    with Proxy(hub.url) as proxy, connect(proxy.url) as far:
        before = proxy.round_trips
        ruling = ask(far, "one", "k1")
        assert proxy.round_trips - before == 1
    assert (list(ruling.fences), ruling.fetched.lines) == (["t"], [line("a")])


def test_a_store_replaces_its_own_agents_and_only_a_change_wakes_others(hub):
    hub.beat("two", "desk", {}, agents=[Agent("amber", HOUR)])
    hub.listen()
    for expected in ({PRESENCE}, set()):
        agents = hub.beat("one", "laptop", {}, agents=[Agent("amber", HOUR, {"doing": "\0é"})]).agents
        assert hub.wait(30 if expected else 0) == expected
    assert [agent[2:] for agent in agents] == [({"doing": "\0é"}, "one", "laptop"), (None, "two", "desk")]
    assert [agent.store for agent in hub.beat("one", "laptop", {}).agents] == ["two"]
    assert [replica[:3] for replica in hub.replicas()] == [
        ("one", "laptop", hub.role),
        ("two", "desk", hub.role),
    ]
