"""What a team's stores tell one another of their agents: how each stands, and what it has heard.

Only names, states, counts and ids of the journal are told. Nothing that a trail holds leaves its machine.
Times are counted back from the end of the agent's lease, so no two clocks are ever compared.
"""

import time
from collections.abc import Callable, Iterable
from typing import Any

from peewee import fn

from waypost import limits
from waypost.db.call import Call, Caller
from waypost.db.conditions import ROWID
from waypost.db.hub.values import Agent
from waypost.db.local import AgentRow, EventRow
from waypost.db.local_rest import DeliveryRow, NewsRow
from waypost.db.remote_agents import RemoteAgentRow
from waypost.db.store import Store
from waypost.db.unheard import EVERYONE
from waypost.util.text import one_line
from waypost.util.times import DAY, to_milliseconds
from waypost.views import attention

_LATEST_NEWS = 30
_LATEST_TOLD = 60
_STATES = ("working", "waiting", "free", *attention.TROUBLES)
_TIMES = ("seen_at", "since", "expires_at")
# The way to the hub and back shifts each time a little, which is no reason to wake the screen.
_SAME_MOMENT = 2_000


def reports(store: Store, clock: Callable[[], float] = time.time) -> list[Agent]:
    """This store's agents whose lease runs."""
    call = Call(store, Caller("relay"), store.folder, clock)
    with store.reading():
        live: list[AgentRow] = store.rows(AgentRow.select().where(AgentRow.expires_at > call.now))
        if not live:
            return []
        found = attention.survey(call)
        free, news = attention.free_in(call, found), _latest_news(store)
        heard_from = min(one[-1] for one in news) if len(news) == _LATEST_NEWS else 0
        made = []
        for agent in live:
            facts: dict[str, Any] = {"host": agent.host, "hooked": agent.hooked}
            facts["seen"] = agent.expires_at - agent.seen_at
            if (doing := found.by_agent.get(agent.name)) and doing.stuck:
                since = agent.expires_at - to_milliseconds(doing.since)
                facts |= {"state": doing.state, "task": doing.task, "since": since, "times": doing.times}
            elif agent.name in free:
                facts["state"] = "free"
            else:
                is_idle = agent.waiting_since is not None or (doing and doing.state == "interrupted")
                facts["state"] = "waiting" if is_idle else "working"
            facts |= {"heard_from": heard_from, **_hearing(store, agent.name, news)}
            made.append(Agent(agent.name, agent.expires_at - call.now, facts))
        return made


def _latest_news(store: Store) -> list[tuple[str, int, str, str, int]]:
    """The last post to everyone on each of the latest records: the record, post, actor, event and clock."""
    clock = fn.json_extract(EventRow.line, "$.clock")
    posts = (
        NewsRow.select(NewsRow.record, NewsRow.id, NewsRow.actor, NewsRow.event, clock)
        .join(EventRow, on=EventRow.id == NewsRow.event)
        .where(NewsRow.audience == EVERYONE)
        .order_by(NewsRow.id.desc())
    )
    return [*store.tuples(posts.limit(_LATEST_NEWS))]


def _hearing(store: Store, name: str, news: list[tuple[str, int, str, str, int]]) -> dict[str, list[str]]:
    own = DeliveryRow.select(DeliveryRow.record, DeliveryRow.as_of).where(DeliveryRow.agent == name)
    as_of = dict(store.tuples(own.where(DeliveryRow.record.in_([one[0] for one in news]))))
    heard = [event for record, post, actor, event, _ in news if actor == name or as_of.get(record, 0) >= post]
    told = store.scalars(own.order_by(ROWID.desc()).limit(_LATEST_TOLD))
    return {"heard": heard, "told": told}


def mirror(store: Store, others: Iterable[Agent], clock: Callable[[], float] = time.time) -> None:
    """Keep what the other stores report.

    An agent that is no longer reported has lapsed, and is forgotten after a day.
    """
    now = int(clock() * 1000)
    fresh = {(one.store, one.name): _row(one, now) for one in others}
    names = list(RemoteAgentRow._meta.fields)
    with store.reading():
        kept = {
            (row.store, row.name): {name: getattr(row, name) for name in names}
            for row in store.rows(RemoteAgentRow.select())
        }
    ended = {key: row | {"expires_at": min(row["expires_at"], now)} for key, row in kept.items()}
    wanted = {key: row for key, row in (ended | fresh).items() if row["expires_at"] > now - DAY}
    changed = [row for key, row in wanted.items() if key not in kept or _differs(row, kept[key], now)]
    if not changed and len(wanted) == len(kept):
        return
    with store.writing(durable=False):
        for sender, name in kept.keys() - wanted.keys():
            gone = RemoteAgentRow.store == sender, RemoteAgentRow.name == name
            store.run(RemoteAgentRow.delete().where(*gone))
        for row in changed:
            store.run(RemoteAgentRow.insert(**row).on_conflict_replace())
        store.mark_changed()


def _differs(new: dict[str, Any], old: dict[str, Any], now: int) -> bool:
    if (new["expires_at"] > now) != (old["expires_at"] > now):
        return True
    if new["expires_at"] <= now:
        return False
    return any(
        abs(new[key] - old[key]) > _SAME_MOMENT if key in _TIMES else new[key] != old[key] for key in new
    )


def _row(report: Agent, now: int) -> dict[str, Any]:
    """Any writer can put anything on the hub, so what is not of the right type counts as not said."""
    facts = report.details if isinstance(report.details, dict) else {}

    def number(key: str, most: int = 3650 * DAY) -> int:
        return facts[key] if type(facts.get(key)) is int and 0 <= facts[key] <= most else 0

    def word(value: object) -> str | None:
        return one_line(value, limits.NAME) if isinstance(value, str) else None

    def words(key: str) -> list[str | None]:
        return [*map(word, facts[key][:_LATEST_TOLD])] if isinstance(facts.get(key), list) else []

    end = now + report.ms_left
    return {
        "store": report.store,
        "name": report.name,
        "machine": report.machine,
        "host": word(facts.get("host")),
        "state": facts["state"] if facts.get("state") in _STATES else "working",
        "task": word(facts.get("task")),
        "since": min(end - number("since"), now) if "since" in facts else 0,
        "times": number("times"),
        "hooked": facts.get("hooked") is True,
        "seen_at": min(end - number("seen"), now),
        "expires_at": end,
        "heard": words("heard"),
        "heard_from": number("heard_from", 1 << 62),
        "told": words("told"),
    }
