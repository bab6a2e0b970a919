"""Commands that show work is done, and that memory is still true."""

import sys

from waypost.cli import options
from waypost.cli.command import argument, command, option
from waypost.cli.door import Door
from waypost.render import replies
from waypost.render.layout import lines, listed


@command("waypost check wp-7k2m9qd4xe 1 3")
@options.task_id
@argument("numbers", metavar="N...", type=int, multiple=True, required=True)
@option("--uncheck", is_flag=True, help="Mark them as unmet again.")
def check(door: Door, task_id: str, numbers: tuple[int, ...], uncheck: bool) -> None:
    """Tick acceptance criteria, by their numbers in `show`."""
    from waypost.operations import evidence

    task = door.run(evidence.check, task_id, numbers, met=not uncheck)
    door.say(task, replies.checked(task))


@command("waypost verify wp-7k2m9qd4xe -- pytest -q tests/auth", "waypost verify -- CI=1 make test")
@options.own_task_id
@argument("words", metavar="-- COMMAND...", multiple=True, may_be_empty=True)
def verify(door: Door, task_id: str | None, words: tuple[str, ...]) -> int:
    """Run a command, without a shell, and record it as a check on a task.

    The task is by default your only claim. Words such as CI=1 before the command set its variables.
    It exits with the command's code. With --json, the command's output goes to stderr.
    """
    from waypost.operations import running
    from waypost.system import lifetime

    after_dashes = door.after_dashes
    # A word before `--` is the id. Any other first word may be the start of the command.
    is_open = after_dashes is None or after_dashes > len(words)
    if task_id and is_open and not door.run(running.is_id, task_id, or_like_one=after_dashes is None):
        words, task_id = (task_id, *words), None
    stream = sys.stderr if door.json else sys.stdout
    is_mid_line = False

    def show(output: bytes) -> None:
        nonlocal is_mid_line
        is_mid_line = not output.endswith(b"\n")
        stream.buffer.write(output)
        stream.buffer.flush()

    with lifetime.hanging_up_when_abandoned():
        run = door.run(running.verify, task_id, words, show)
    if is_mid_line:
        show(b"\n")
    door.say(run, replies.verified(run, door.now))
    return run.exit_code


@command("waypost stale", "waypost stale --tend")
@option(
    "--tend", is_flag=True, help="Instead, list records that look duplicate, contrary, orphaned or unused."
)
@options.many("--dismiss", metavar="ID", help="Stop listing this record under --tend.")
@options.limit
def stale(door: Door, tend: bool, dismiss: tuple[str, ...], limit: int) -> None:
    """List the records whose files have changed since they were written."""
    if tend or dismiss:
        return _tend(door, dismiss, limit)
    from waypost.operations import queries
    from waypost.render.knowledge import flagged, none_stale, stale_advice

    page = door.run(queries.stale, limit)
    advice = page.total and stale_advice()
    return door.say(page, lines(listed(page, flagged, none_stale(is_unsure=door.is_warned)), advice))


def _tend(door: Door, dismissed: tuple[str, ...], limit: int) -> None:
    from waypost.operations import tending
    from waypost.render.knowledge import none_to_tend, tending_advice
    from waypost.render.supervising import inbox_item

    if dismissed:
        door.run(tending.survey)
        done = door.run(tending.dismiss, dismissed)
        return door.say_each(
            done, lines(*(replies.recorded("Dismissed the findings on", one) for one in done))
        )
    page, now = door.run(tending.listed, limit=limit), door.now
    text = listed(page, lambda item: inbox_item(item, now), none_to_tend(is_unsure=door.is_warned))
    return door.say(page, lines(text, page.total and tending_advice()))


@command("waypost confirm wp-9c4tq2m7ab test-db")
@argument("ids", metavar="ID...", multiple=True, required=True)
def confirm(door: Door, ids: tuple[str, ...]) -> None:
    """Say that records are still true, so that they are no longer stale."""
    from waypost.operations import knowledge

    confirmed = door.run(knowledge.confirm, ids)
    door.say_each(confirmed, lines(*(replies.recorded("Confirmed", one) for one in confirmed)))
