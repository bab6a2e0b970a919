"""Tools that brief, list, search and show."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.mcp.tool import DEFAULT_LIMIT, Limit, Number, Priorities, Texts, about, reads
from waypost.operations import briefing, links, plans, queries, supervision, tending, why
from waypost.operations import documents as stored
from waypost.operations.queries import TaskFilter
from waypost.records import STATUSES, Document
from waypost.render import knowledge, paint, supervising, tasks
from waypost.render import plans as rendered_plans
from waypost.render import why as rendered_why
from waypost.render.detail import change, detail
from waypost.render.fitting import shortened
from waypost.render.layout import lines, listed

Under = Annotated[str | None, about("Only under this task")]

_LONGEST_ENTRY = 2_000  # so that one long text does not crowd the others out of a list

# For each kind: its list, its list with `all`, and how to print one.
_KNOWLEDGE: dict[str, tuple[queries.ListName, queries.ListName, Callable[[Any, datetime], str]]] = {
    "decisions": ("decisions", "all decisions", knowledge.decision),
    "invariants": ("invariants", "all invariants", knowledge.invariant),
    "memories": ("memories", "memories", knowledge.memory),
    "documents": ("documents", "documents", knowledge.document),
}


@reads
def prime(
    door: Door,
    task: Annotated[str | None, about("Brief on this task instead of your own work")] = None,
    budget: Annotated[int | None, about("Most bytes")] = None,
) -> briefing.Briefed:
    """Get your briefing: your work and next step, the rules and decisions that bind it, what is blocked
    and what is ready. Call it first, and after losing context, unless a hook just gave it to you."""
    return door.run(briefing.prime, task=task, budget=budget)


@reads
def ready(
    door: Door,
    labels: Texts = (),
    type: Texts = (),
    priority: Priorities = (),
    parent: Under = None,
    limit: Limit = DEFAULT_LIMIT,
) -> str:
    """List the tasks that can be claimed now, best first."""
    wanted = TaskFilter(labels=labels, types=type, priorities=priority, parent=parent)
    page, now = door.run(queries.page, "ready", wanted, limit), door.now
    empty = 'Nothing is ready. list(kind="blocked") shows what is blocked, and why.'
    return listed(page, lambda task: tasks.line(task, now), empty)


@reads
def list_(
    door: Door,
    kind: Literal[
        "tasks",
        "blocked",
        "decisions",
        "invariants",
        "memories",
        "documents",
        "plans",
        "stale",
        "tend",
        "inbox",
        "agents",
        "activity",
    ] = "tasks",
    words: Annotated[str, about("Only those that hold every word")] = "",
    all: Annotated[bool, about("Include closed, superseded and retired ones")] = False,
    status: Annotated[Texts, about(", ".join(STATUSES))] = (),
    labels: Texts = (),
    type: Texts = (),
    priority: Priorities = (),
    parent: Under = None,
    assignee: str | None = None,
    mine: bool = False,
    since: Annotated[str | None, about("With activity: 2h, yesterday or a date")] = None,
    limit: Limit = DEFAULT_LIMIT,
) -> str:
    """List one kind: unfinished tasks, blocked ones with why, records whose files have changed
    (stale) or that look amiss (tend), what waits for the person (inbox) and more.
    Activity's words take by:NAME kind:KIND task:ID."""
    terms, now = tuple(words.split()), door.now
    wanted = TaskFilter(
        words=terms,
        statuses=status,
        labels=labels,
        types=type,
        priorities=priority,
        parent=parent,
        assignee=assignee,
    )
    if mine:
        wanted = door.run(queries.mine, wanted)
    if since is not None and kind != "activity":
        raise BadInput('since goes with kind="activity".')
    if kind == "blocked":
        stuck = door.run(queries.blocked, wanted, limit)
        return tasks.held(stuck, now, door.run(queries.not_work, tuple(one.record for one in stuck.items)))
    if kind == "tasks":
        page = door.run(queries.tasks, wanted, limit, closed_too=all)
        empty = "No tasks match." + " all=true includes closed work." * (not (all or status))
        marks = door.run(queries.not_work, page.items)
        return listed(page, lambda task: tasks.line(task, now, mark=marks.get(task.id)), empty)
    if wanted != TaskFilter(words=terms, types=type if kind == "documents" else ()):
        raise BadInput(f"Only words, all and limit apply to {kind}. Leave the other filters out.")
    if kind == "inbox":
        items = door.run(queries.page, "inbox", wanted, limit)
        return listed(items, lambda item: supervising.inbox_item(item, now), "Nothing waits for the person.")
    if kind == "tend":
        amiss = door.run(tending.listed, wanted, limit)
        empty = knowledge.none_to_tend(is_unsure=door.is_warned)
        text = listed(amiss, lambda item: supervising.inbox_item(item, now), empty)
        return lines(text, amiss.total and knowledge.tending_advice(door.wording))
    if kind == "plans":
        epics = door.run(plans.listed, words=terms, closed=all, limit=limit)
        return rendered_plans.listed(epics, now, door.run(queries.not_work, epics.items), door.wording)
    if terms and kind in ("agents", "stale"):
        raise BadInput(f"Only limit applies to {kind}. Leave words out.")
    if kind == "stale":
        flagged = door.run(queries.stale, limit)
        advice = flagged.total and knowledge.stale_advice(door.wording)
        return lines(
            listed(flagged, knowledge.flagged, knowledge.none_stale(is_unsure=door.is_warned)), advice
        )
    if kind == "agents":
        return listed(
            door.run(supervision.roster, limit), lambda one: supervising.member(one, now), "No agents."
        )
    if kind == "activity":
        among = supervision.ActivityFilter.of(words)
        entries = door.run(supervision.activity, among, limit, since=since)
        return listed(entries, supervising.entry, "No activity matches.")
    standing, everything, line = _KNOWLEDGE[kind]
    page = door.run(queries.page, everything if all else standing, wanted, limit)
    texts = {one.id: paint.finish(line(one, now)) for one in page.items}
    if limit and any(len(text) > _LONGEST_ENTRY for text in texts.values()):
        texts = {key: shortened(text, _LONGEST_ENTRY) for key, text in texts.items()}
        door.remark("Long entries are shortened. limit=0 shows all.")
    return listed(page, lambda one: texts[one.id], "None match." if terms else f"No {kind}.")


@reads
def search(
    door: Door,
    query: Annotated[
        str, about("Words, a question, a path or an id. For tasks also label: type: status: by: p0-p4")
    ],
    kind: Annotated[str | None, about("Only this kind, such as decision")] = None,
    limit: Limit = 20,
) -> str:
    """Search all records, closed work too, best first. Look before you file or decide."""
    return listed(door.run(queries.search, query, limit, kind=kind), supervising.hit, "Nothing matches.")


@reads
def show(
    door: Door,
    id: Annotated[str, about("An id, or a memory's key")],
    view: Literal["full", "history", "tree", "plan", "review", "diff", "why"] = "full",
    limit: Annotated[int | None, about("Of each list; 0 for all, and whole texts")] = None,
    revision: Annotated[Number | None, about("Of a document; a diff starts there")] = None,
    file: str | None = None,
    commit: str | None = None,
    since_review: bool = False,
) -> str:
    """Show a record, its history, all that a task waits on (tree), an epic's progress (plan), submitted
    work (review), a task's diff or a document's last edit (diff), or why a PATH[:LINE] is so."""
    if file is not None or commit is not None or since_review:
        if view not in ("full", "review", "diff"):
            raise BadInput("file, commit and since_review go with a task's diff.")
        door.run(queries.task, id)  # a document's diff would ignore them
        view = "diff"
    if view == "why" or (view == "full" and _is_path(door, id)):
        most = why.SHOWN if limit is None else limit
        return rendered_why.text(door.run(why.why, id, most), door.now, most, door.wording)
    if limit is None:
        limit = queries.SHOWN if view in ("full", "review") else DEFAULT_LIMIT
    row = door.run(queries.record, id)
    if isinstance(row, Document) and view in ("full", "diff"):
        return (
            knowledge.comparison(door.run(stored.compare, row.id, revision))
            if view == "diff"
            else knowledge.reading(door.run(stored.read, row.id, revision), door.now, revision)
        )
    if revision is not None:
        raise BadInput("revision goes with a document's text or diff.")
    if view == "history":
        return listed(door.run(queries.history, id, limit), change, "No changes.")
    if view == "tree":
        return tasks.graph(door.run(links.graph, id, limit))
    if view == "plan":
        return rendered_plans.shown(door.run(plans.show, id), door.now, limit, door.wording)
    if view == "review":
        work, changed = door.run(supervision.review, id, limit=limit), door.run(supervision.changes, id)
        return supervising.review(work, changed, door.now, door.wording, limit)
    if view == "diff":
        found = door.run(supervision.diff, id, file=file, commit=commit, since_review=since_review)
        door.remark(*found.remarks)
        return supervising.diff(replace(found, remarks=()))
    return detail(door.run(queries.show, id, limit=limit), door.now, door.wording, limit)


def _is_path(door: Door, given: str) -> bool:
    """Whether it names a file and no record. A model that leaves out the view still means `why`."""
    return not door.run(supervision.ids_among, [given]) and door.run(why.is_path, given)


TOOLS = (prime, ready, list_, search, show)
