"""The command that merges approved work."""

import sys
from dataclasses import replace

from waypost.cli import options
from waypost.cli.command import argument, command, option
from waypost.cli.door import Aborted, Door, confirm, write
from waypost.errors import BadInput, WaypostError
from waypost.operations import merges
from waypost.render import merges as words
from waypost.render import replies
from waypost.render.layout import lines
from waypost.results.merges import Cleanup, Merge
from waypost.system import lifetime


@command("waypost merge wp-7k2m9qd4xe", "waypost merge wp-7k2m9qd4xe --squash --remove -- make test")
@options.task_id
@argument("check", metavar="[-- COMMAND...]", multiple=True, may_be_empty=True)
@option("--into", metavar="BRANCH", help="Merge into this branch. Default: the trunk.")
@option("--squash/--no-squash", help="Make one plain commit. Default: the setting merge_squash.")
@option("--remove", is_flag=True, help="Then remove the work's worktree and branch without asking.")
def merge(
    door: Door, task_id: str, check: tuple[str, ...], into: str | None, squash: bool | None, remove: bool
) -> None:
    """Merge approved work into the trunk. Only a person can, and it never pushes.

    COMMAND is run first, without a shell, on the merged result in a temporary checkout. If it fails,
    nothing is merged. With --json, its output goes to stderr.
    """
    if len(check) > (door.after_dashes or 0):
        raise BadInput("Merge one task at a time, and put a check command after --.")
    stream, is_mid_line = sys.stderr if door.json else sys.stdout, False

    def show(output: bytes) -> None:
        nonlocal is_mid_line
        is_mid_line = not output.endswith(b"\n") if output else is_mid_line
        stream.buffer.write(output)
        stream.buffer.flush()

    try:
        with lifetime.interrupted_when_abandoned():
            done = door.run(
                merges.merge, task_id, into=into, squash=squash, check=check, watcher=merges.Watcher(show)
            )
    finally:
        if is_mid_line:
            show(b"\n")
    told = lines(done.check and replies.verified(done.check, door.now), words.merged(done))
    offer = done.cleanup if done.cleanup and not done.cleanup.kept_because else None
    if offer and not remove and not door.json and sys.stdin.isatty() and sys.stdout.isatty():
        write(told)
        told, remove = "", _agrees(words.offer(offer))
    elif offer and not remove:
        return door.say(
            done, lines(told, f"Run this again with --remove to remove {words.removable(offer)}.")
        )
    if offer and remove:
        done = done.leaving(_removed(door, done, offer))
    return door.say(done, lines(told, done.cleanup and words.left(done.cleanup)))


def _agrees(question: str) -> bool:
    try:
        return confirm(question, on_stderr=False)
    except Aborted:
        return False


def _removed(door: Door, done: Merge, offer: Cleanup) -> Cleanup:
    try:
        return door.run(merges.remove_worktree, done.task, into=done.into, shown=offer)
    except WaypostError as error:  # the merge stands, and must be told
        return replace(offer, kept_because=f"removing it failed. {error.cause.rstrip('.')}")
