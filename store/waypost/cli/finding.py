"""Commands that list and show."""

from collections.abc import Mapping
from typing import Any

from waypost.cli import options
from waypost.cli.command import argument, command, option
from waypost.cli.door import Door
from waypost.operations import queries
from waypost.operations.queries import TaskFilter
from waypost.records import STATUSES, Page
from waypost.render import tasks

filters = options.together(
    options.many("-l", "--label", "--labels", metavar="LABEL", help="Only those with this label."),
    options.many("-t", "--type", metavar="TYPE", help="Only this type."),
    options.priority(multiple=True),
    option("--parent", metavar="ID", help="Only those under this task, at any depth."),
    option("-a", "--assignee", metavar="NAME", help="Only those claimed by this name."),
    options.many("--exclude", metavar="TERM", help="Leave out a word, or type:bug, label:x, p4 or the like."),
    options.limit,
)


def wanted(given: dict[str, Any], **more: Any) -> TaskFilter:
    return TaskFilter(
        labels=options.split(given["label"]),
        types=options.split(given["type"]),
        priorities=given["priority"],
        parent=given["parent"],
        assignee=given["assignee"],
        **more,
    ).excluding(given["exclude"])


@command("waypost ready -l auth")
@filters
@option("--claim", is_flag=True, hidden=True)
def ready(door: Door, limit: int, claim: bool, **given: Any) -> None:
    """List the work that can be claimed now, best first."""
    if claim:
        from waypost.cli.working import say_claimed
        from waypost.operations.claims import claim_next

        return say_claimed(door, door.run(claim_next, wanted(given)))
    page = door.run(queries.page, "ready", wanted(given), limit)
    return _say_tasks(door, page, "Nothing is ready. `waypost blocked` shows what is blocked, and why.", {})


@command("waypost blocked")
@filters
def blocked(door: Door, limit: int, **given: Any) -> None:
    """List the work that is blocked or deferred, and why."""
    page = door.run(queries.blocked, wanted(given), limit)
    records = tuple(one.record for one in page.items)
    door.say(page, lambda: tasks.held(page, door.now, door.run(queries.not_work, records)))


@command("waypost list --status in_progress", "waypost list --exclude type:bug --sort updated")
@options.many("-s", "--status", metavar="STATUS", help=f"One of: {', '.join(STATUSES)}.")
@option("--all", "everything", is_flag=True, help="Include closed work.")
@option("--mine", is_flag=True, help="Only those that you have claimed.")
@option(
    "--sort",
    metavar="KEY",
    help="priority, created, updated (latest first), title, type, status, holder or id.",
)
@option("--reverse", is_flag=True, help="Reverse the order.")
@option("--ready", "only_ready", is_flag=True, hidden=True)
@filters
def list_(
    door: Door,
    status: tuple[str, ...],
    everything: bool,
    mine: bool,
    only_ready: bool,
    sort: str | None,
    reverse: bool,
    limit: int,
    **given: Any,
) -> None:
    """List unfinished tasks."""
    among = wanted(given, statuses=options.split(status))
    if mine:
        among = door.run(queries.mine, among)
    if only_ready:
        page = door.run(queries.page, "ready", among, limit, sort=sort, reverse=reverse)
    else:
        page = door.run(queries.tasks, among, limit, closed_too=everything, sort=sort, reverse=reverse)
    marks = {} if door.json else door.run(queries.not_work, page.items)
    empty = "No tasks match." + " --all includes closed work." * (not (everything or status))
    _say_tasks(door, page, empty, marks)


@command("waypost show wp-7k2m9qd4xe")
@argument("ids", metavar="ID...", multiple=True, required=True)
@options.record_limit
def show(door: Door, ids: tuple[str, ...], limit: int | None) -> None:
    """Show a task, a decision or any other record. Several ids give a list."""
    from waypost.render.detail import detail
    from waypost.render.tasks import other_machine

    if limit is None and not door.json:
        limit = queries.SHOWN
    found = tuple(door.run(queries.show, record, limit=limit) for record in ids)
    value = found[0] if len(found) == 1 else Page(found, len(found))

    def text() -> str:
        shown = [detail(one, door.now, limit=limit or 0) for one in found]
        claims = (getattr(one.record, "claim", None) for one in found)
        if any(claim and other_machine(claim) for claim in claims):
            from waypost.operations import attending
            from waypost.render import supervising

            shown += [supervising.hub(hub)] if (hub := door.run(attending.hub_state)) else []
        return "\n\n".join(shown)

    door.say(value, text)


@command("waypost history wp-7k2m9qd4xe")
@argument("record", metavar="ID")
@options.limit
def history(door: Door, record: str, limit: int) -> None:
    """List every change to a record, newest first."""
    from waypost.render.detail import change

    door.say_list(door.run(queries.history, record, limit), change, "")


@command(
    "waypost search why do sessions expire",
    "waypost search src/auth/login.py",
    "waypost search token label:auth p1",
)
@argument("words", multiple=True, required=True)
@option("--kind", metavar="KIND", help="Only this kind of record, such as task or decision.")
@option("-n", "--limit", type=int, default=20, metavar="N", help="Show at most N; 0 shows all. Default: 20.")
def search(door: Door, words: tuple[str, ...], kind: str | None, limit: int) -> None:
    """Search every kind of record by words, a question, a path or an id.

    Records that contain every word come first, then the best partial matches.
    """
    from waypost.render.supervising import hit

    door.say_list(door.run(queries.search, " ".join(words), limit, kind=kind), hit, "Nothing matches.")


@command("waypost why src/auth.py", "waypost why src/auth.py:40-52")
@argument("path", metavar="PATH[:LINE]")
@option("-n", "--limit", type=int, metavar="N", help="Show at most N of each list; 0 shows all. Default: 10.")
def why(door: Door, path: str, limit: int | None) -> None:
    """Show the records that apply to a file, and the task that wrote a line."""
    from waypost.operations.why import SHOWN, why
    from waypost.render.why import text

    most = SHOWN if limit is None else limit
    found = door.run(why, path, most)
    door.say(found, lambda: text(found, door.now, most))


@command("waypost activity --since 2h --by amber")
@option("--since", metavar="WHEN", help="2h, yesterday, or a date or time.")
@options.many("--by", metavar="NAME", help="Only this agent or person.")
@options.many("--kind", metavar="KIND", help="Only this kind of record.")
@option("--task", metavar="ID", help="Only this task.")
@options.limit
def activity(
    door: Door, since: str | None, by: tuple[str, ...], kind: tuple[str, ...], task: str | None, limit: int
) -> None:
    """List what everyone has done, newest first."""
    from waypost.operations import supervision
    from waypost.render.supervising import entry

    among = supervision.ActivityFilter(actors=by, kinds=kind, task=task)
    door.say_list(door.run(supervision.activity, among, limit, since=since), entry, "No activity matches.")


def _say_tasks(door: Door, page: Page[Any], when_empty: str, marks: Mapping[str, str]) -> None:
    now = door.now
    door.say_list(page, lambda task: tasks.line(task, now, mark=marks.get(task.id)), when_empty)
