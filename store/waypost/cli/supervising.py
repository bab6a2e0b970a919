"""Commands for the person who supervises: the Inbox, reviews, verdicts, undo, conflicts and redaction."""

import sys

from waypost.cli import options
from waypost.cli.command import argument, command, option
from waypost.cli.door import Door, confirm, write
from waypost.errors import BadInput, Refused
from waypost.operations import attending, queries, redacting, supervision, trails, verdicts
from waypost.operations import conflicts as resolving
from waypost.operations import undo as undoing
from waypost.records import Page
from waypost.render import supervising
from waypost.render.layout import lines, listed
from waypost.render.paint import accent, warning
from waypost.util.text import counted, one_line


@command("waypost inbox", "waypost inbox --clear")
@argument("ids", metavar="[ID]...", multiple=True)
@option(
    "--clear",
    is_flag=True,
    help="Clear these items, or all that are only for your information. It approves nothing.",
)
@options.limit
def inbox(door: Door, ids: tuple[str, ...], clear: bool, limit: int) -> None:
    """List what needs you, starting with what blocks the most work."""
    if clear:
        cleared = door.run(verdicts.clear, ids or None)
        return door.say(Page(cleared, len(cleared)), f"Cleared {counted(len(cleared), 'item')}.")
    if ids:
        raise BadInput("Ids go with --clear. To read one item, use `waypost show ID`.")
    page, now = door.run(queries.page, "inbox", limit=limit), door.now
    return door.say_list(page, lambda item: supervising.inbox_item(item, now), "Nothing needs you.")


@command(
    "waypost review wp-7k2m9qd4xe",
    "waypost review wp-7k2m9qd4xe --diff",
    "waypost review wp-7k2m9qd4xe --since-review --file shop/cart.py",
)
@options.task_id
@option("--diff", is_flag=True, help="Print the diff of the work since the claim.")
@option("--since-review", is_flag=True, help="Print the diff since the work was last sent back.")
@option("--commit", metavar="COMMIT", help="Print the diff of this one commit of the work.")
@option("--file", metavar="PATH", help="Print the diff of this file or folder only.")
@option("--fetch", is_flag=True, help="First fetch the work's commits from this clone's remotes.")
@options.record_limit
def review(
    door: Door,
    task_id: str,
    diff: bool,
    since_review: bool,
    commit: str | None,
    file: str | None,
    fetch: bool,
    limit: int | None,
) -> None:
    """Show an agent's work and commits, for you to approve or reject."""
    if fetch:
        from waypost.operations import fetching

        write(door.run(fetching.fetch, task_id), sys.stderr)
    if diff or since_review or commit is not None or file is not None:
        if limit:
            raise BadInput("--limit does not apply to a diff. Leave one of them out.")
        found = door.run(supervision.diff, task_id, file=file, commit=commit, since_review=since_review)
        return door.say(found, supervising.diff(found), bare=True)
    if limit is None:
        limit = 0 if door.json else queries.SHOWN
    work, changed = door.run(supervision.review, task_id, limit=limit), door.run(supervision.changes, task_id)
    return door.say(work, supervising.review(work, changed, door.now, limit=limit), changes=changed)


@command("waypost approve wp-7k2m9qd4xe")
@argument("ids", metavar="ID...", multiple=True, required=True)
@options.text("-r", "--reason", help="The reason to close the task with.", default="")
@option("-y", "--yes", is_flag=True, help="Do not ask first.")
def approve(door: Door, ids: tuple[str, ...], reason: str, yes: bool) -> None:
    """Approve submitted work, a proposal, or a record that an agent wrote.

    On a terminal it asks first about unmet criteria, open comments, and failed, outdated or missing checks.
    Elsewhere it warns of them.
    """
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
    can_ask = at_terminal and not (yes or door.json or door.session.caller.is_agent)
    if known := door.run(verdicts.concerns, ids) if can_ask else ():
        write(lines(*(f"{accent(one.task)}  {warning(one.text)}" for one in known)), sys.stderr)
        if not confirm("Approve anyway?"):
            raise Refused("Nothing was approved.")
    given = door.run(verdicts.approve_all, ids, reason=reason, known=known)
    text = lines(*(supervising.verdict(one, door.now) for one in given))
    door.say_each(given, text)


@command('waypost reject wp-7k2m9qd4xe --reason "No test for a replayed challenge"')
@argument("record", metavar="ID")
@options.text("-r", "--reason", help="Why. The agents concerned are told.", default="")
@option("--to", metavar="NAME", help="Give the work to this agent instead.")
@option("--duplicate-of", metavar="ID", help="Merge a decision, invariant or memory into this one.")
def reject(door: Door, record: str, reason: str, to: str | None, duplicate_of: str | None) -> None:
    """Send work back, turn a proposal down, or withdraw any other record.

    Work that conflicts with the trunk needs no reason, and can go back even once it is approved.
    """
    given = door.run(verdicts.reject, record, reason=reason, to=to, duplicate_of=duplicate_of)
    door.say(given, supervising.verdict(given, door.now))


@command("waypost agents", "waypost agents claude-amber", "waypost agents --clear-trail")
@argument("agent", metavar="[NAME]", required=False)
@option("--task", metavar="ID", help="Only the trails on this task.")
@option("--clear-trail", is_flag=True, help="Remove these trails. With no NAME or task, remove all.")
@option("--go", is_flag=True, help="Go to the tmux pane of the agent NAME.")
@options.limit
def agents(door: Door, agent: str | None, task: str | None, clear_trail: bool, go: bool, limit: int) -> None:
    """List the agents seen here or in the team, with their claims.

    With NAME or --task, show the trails: what the hooks saw the agents do.
    """
    if go:
        from waypost.operations import windows

        if agent is None or task is not None or clear_trail:
            raise BadInput("--go takes an agent's name, and neither --task nor --clear-trail.")
        door.run(windows.go_to, agent)
        door.say({"agent": agent}, f"Went to the pane of {accent(agent)}.")
        return
    if clear_trail:
        cleared = door.run(trails.clear, agent, task)
        door.say({"cleared": cleared}, f"Cleared {counted(cleared, 'trail')}.")
        return
    if agent is not None or task is not None:
        kept = door.run(trails.kept, agent, task, limit)
        door.say_list(kept, lambda one: supervising.trail(one, door.now), "No trail is kept of that.")
        return
    page, now = door.run(supervision.roster, limit), door.now
    empty = "No agent has called yet. `waypost setup HOST` connects one."
    hub = door.run(attending.hub_state)
    text = listed(page, lambda one: supervising.member(one, now), empty)
    door.say(page, lines(text, hub and supervising.hub(hub)))


@command("waypost undo")
def undo(door: Door) -> None:
    """Take back your last action. Repeat it to go further back."""
    undone = door.run(undoing.undo).undone
    more = len(undone) > 10 and f"and {len(undone) - 10:,} more"
    door.say(Page(undone, len(undone)), lines(*(f"Undone: {one.summary}" for one in undone[:10]), more))


@command("waypost conflicts")
@options.limit
def conflicts(door: Door, limit: int) -> None:
    """List where clones disagree, with each side."""
    page, now = door.run(resolving.conflicts, limit), door.now
    text = listed(page, lambda one: supervising.conflict(one, now), "No conflicts.")
    door.say(page, lines(text, page.total and "Choose a side with `waypost resolve ID N`."))


@command("waypost resolve conflict-8h2kq0zt 2")
@argument("conflict_id", metavar="ID")
@argument("side", metavar="N", type=int)
def resolve(door: Door, conflict_id: str, side: int) -> None:
    """Settle a conflict by choosing a side."""
    settled = door.run(resolving.resolve, conflict_id, side)
    outcome = "Cut" if settled.type == "loop" else "Kept"
    door.say(settled, f"Settled. {outcome}: {one_line(settled.sides[side - 1].text, 200)}", chosen=side)


@command("waypost redact wp-5n8rw3k0yd")
@argument("record", metavar="ID")
@option("--keep-current", is_flag=True, help="Blank only the earlier versions of a corrected record.")
def redact(door: Door, record: str, keep_current: bool) -> None:
    """Blank a record's text in all its history, for good and in every clone."""
    done = door.run(redacting.redact, record, keep_current=keep_current)
    left = (f"- {place}" for place in done.not_cleaned)
    also = supervising.cleaned_trails(done.trails_cleaned)
    door.say(done, lines(f"Redacted the {done.kind} {accent(done.id)}.{also} This cannot clean:", *left))
