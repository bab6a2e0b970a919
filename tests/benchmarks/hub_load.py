"""How much one hub takes. Its stores are bare connections that make a relay's calls."""

import selectors
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from statistics import median

from tests.benchmarks.harness import Figure, duration
from tests.benchmarks.timing import Failed
from tests.support import repository
from tests.team.proxy import Proxy
from waypost.db import events, schema
from waypost.db.hub import connection
from waypost.session import Session
from waypost.team import replication

_SENDERS, _SECONDS = 8, 2
_TAKEN = 3000
_LISTENERS, _WAKES = 150, 11
_FLEETS, _AGENTS = (10, 100, 1000), 4
_HOUR = 3_600_000
_ids = count()


def figures(server, scratch):
    url = server.url()
    for batch in (1, 100):
        yield _intake(url, batch)
    yield _one_store(url, scratch)
    yield _fan_out(server)
    yield from _beats(server)


def note(id, record):
    """A line of the journal, of about the usual size."""
    return events.Event(
        *(1_700_000_000_000_000, id, "batch", 1_700_000_000_000, "benchmark", "amber", events.AGENT),
        *("note", record, "note", None, {"task": "wp-0000000000", "text": "word " * 20}, {}),
    ).encode()


def _notes(number):
    return [note(f"{(id := next(_ids)):020}", f"wp-{id:010}") for _ in range(number)]


def _intake(url, batch):
    project = f"batches{batch}"

    def send(_):
        with connection.connect(url, project) as hub:
            while time.perf_counter() < start + _SECONDS:
                hub.send(_notes(batch))

    with connection.create(url, project) as hub, ThreadPoolExecutor(_SENDERS) as pool:
        start = time.perf_counter()
        list(pool.map(send, range(_SENDERS)))
        rate = hub.fetch(None, 0).total / (time.perf_counter() - start)
    return Figure(
        f"the hub stores, from {_SENDERS} senders, {batch} at a time", None, f"{rate:,.0f} events/s"
    )


def _one_store(url, scratch):
    Session.make_store(repo := repository(scratch / "team-taker"))
    with connection.create(url, "taken") as hub, closing(schema.open_store(f"{repo}/.git/waypost")) as store:
        hub.send(_notes(_TAKEN))
        start = time.perf_counter()
        if replication.exchange(store, hub).received != _TAKEN:
            raise Failed("The store did not take the hub's events.")
        return Figure("one store takes in", None, f"{_TAKEN / (time.perf_counter() - start):,.0f} events/s")


def _fan_out(server):
    url, times = server.url(), []
    with ExitStack() as stack:
        sender = stack.enter_context(connection.create(url, "heard"))
        hubs = [stack.enter_context(connection.connect(url, "heard")) for _ in range(_LISTENERS)]
        waiting = stack.enter_context(selectors.DefaultSelector())
        for hub in hubs:
            waiting.register(hub.fileno(), selectors.EVENT_READ, hub)
        cursor = None
        for wake in range(_WAKES + 1):
            if wake == 1:  # the first warms each connection
                before = _server_seconds(hubs)
            start, behind = time.perf_counter(), set(hubs)
            reached = sender.send(lines := _notes(1))
            while behind:
                if not (ready := waiting.select(10)):
                    raise Failed("A store was never woken.")
                for key, _ in ready:
                    if key.data.wait(0) and key.data.fetch(cursor).lines == lines:
                        behind.discard(key.data)
            cursor = reached
            times.append(time.perf_counter() - start)
        each = (_server_seconds(hubs) - before) / _WAKES / _LISTENERS
    measure = f"one event to {_LISTENERS} connected stores"
    return Figure(measure, None, duration(median(times[1:])), f"server: {each * 1000:.2f} ms a store")


def _beats(server):
    """A beat's answer has everyone's claims and agents, so it grows with the team."""
    with connection.create(server.url(), "fleet") as hub, Proxy(server.url()) as proxy:
        for fewer, stores in zip((0, *_FLEETS), _FLEETS, strict=False):
            _report(hub, range(fewer, stores))
            with connection.connect(proxy.url, "fleet") as one:
                _beat(one, 0)
                before, proxy.received = _server_seconds([one]), 0
                if any(len(_beat(one, 0).claims) != stores * _AGENTS for _ in range(_WAKES)):
                    raise Failed("A beat did not bring everyone's claims.")
                seconds = (_server_seconds([one]) - before) / _WAKES
            measure = f"a beat among {stores:,} stores of {_AGENTS} agents"
            yield Figure(
                measure, None, f"{proxy.received / _WAKES / 1000:,.0f} kB", f"server: {duration(seconds)}"
            )


def _report(hub, stores):
    """Fill the tables as these stores' beats would, without paying for each answer."""
    claims, agents = hub.tables.Claim, hub.tables.Agent
    seats = [(f"store{store}", f"agent{agent}") for store in stores for agent in range(_AGENTS)]
    both = [{"store": store, "machine": store, "expires": "2999-01-01"} for store, _ in seats]
    claims.insert_many(
        one | {"task": store + name, "token": store + name, "holder": name, "fence": 1}
        for one, (store, name) in zip(both, seats, strict=True)
    ).execute()
    agents.insert_many(
        one | {"name": name, "details": "{}"} for one, (_, name) in zip(both, seats, strict=True)
    ).execute()


def _beat(hub, number):
    store, names = f"store{number}", [f"agent{agent}" for agent in range(_AGENTS)]
    agents = [connection.Agent(name, _HOUR, {}) for name in names]
    return hub.beat(store, store, {store + name: _HOUR for name in names}, (), agents)


def _server_seconds(hubs):
    """The processor time of the server's processes behind these connections."""
    pids = (hub.db.connection().info.backend_pid for hub in hubs)
    return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in pids) / 1e9
