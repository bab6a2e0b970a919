"""Commands on decisions, invariants and memories."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from waypost.cli import options
from waypost.cli.command import Family, argument, command, option
from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.operations import knowledge as operations
from waypost.operations import queries
from waypost.operations.queries import TaskFilter
from waypost.render import knowledge, replies
from waypost.render.layout import lines
from waypost.render.paint import accent


@command(
    'waypost decide "Keep the old cookie name" --why "Apps pin it" --rejected "Rename: logs everyone out"'
    ' --when "changing login, sessions or sign-in from a phone"'
)
@argument("choice")
@options.text("--why", "--reason", "why", help="The reason; - reads stdin.")
@options.file("reason")
@options.many("--rejected", metavar='"OPTION: WHY"', help="An alternative, and why not.")
@option("--task", metavar="ID", help="The task that it was made for. Default: an agent's only claim.")
@option("--supersedes", metavar="ID", help="The decision that it replaces.")
@options.paths
@options.when
def decide(
    door: Door, choice: str, why: str | None, file: str | None, paths: tuple[str, ...], **details: Any
) -> None:
    """Record a choice, its reason, and what was rejected.

    It keeps the paths and --when of a decision that it supersedes, unless you give others; "" clears them.
    """
    why = options.required_text(door, why, file, "reason (--why)")
    made = door.run(operations.decide, choice, why=why, paths=paths or None, **details)
    door.say(made, replies.decided(made))


@command("waypost decisions cookie")
@options.words
@option("--all", "everything", is_flag=True, help="Include superseded and withdrawn ones.")
@options.limit
def decisions(door: Door, words: tuple[str, ...], everything: bool, limit: int) -> None:
    """List the decisions in force, newest first."""
    name: queries.ListName = "all decisions" if everything else "decisions"
    _say_list(door, name, words, limit, knowledge.decision, "No decisions. `waypost decide` records one.")


@command('waypost invariant add "Money is stored in integer cents"', "waypost invariant add --from test-db")
@options.text_argument
@option("--from", "key", metavar="KEY", help="Turn this memory into the invariant.")
@options.paths
def add(door: Door, text: str | None, file: str | None, key: str | None, paths: tuple[str, ...]) -> None:
    """Add a rule that every change must keep."""
    if key is None:
        text = options.required_text(door, text, file, "invariant")
        added = door.run(operations.add_invariant, text, paths=paths)
    elif text is None and file is None:
        added = door.run(operations.promote, key, paths=paths)
    else:
        raise BadInput("The invariant is given twice. Give its text or --from KEY, not both.")
    door.say(added, f"Added the invariant {accent(added.id)}.")


@command('waypost invariant edit wp-9c4tq2m7ab "Money is stored in integer minor units"')
@argument("invariant_id", metavar="ID")
@options.text_argument
@options.paths
def edit(door: Door, invariant_id: str, text: str | None, file: str | None, paths: tuple[str, ...]) -> None:
    """Reword an invariant. It keeps its paths, unless you give others; --path "" clears them."""
    text = options.required_text(door, text, file, "invariant")
    edited = door.run(operations.edit_invariant, invariant_id, text, paths=paths or None)
    door.say_recorded("Reworded the invariant", edited)


@command("waypost invariant retire wp-9c4tq2m7ab")
@argument("invariant_id", metavar="ID")
def retire(door: Door, invariant_id: str) -> None:
    """Withdraw an invariant. It stays in history."""
    door.say_recorded("Retired the invariant", door.run(operations.retire_invariant, invariant_id))


invariant = Family(
    "invariant", "Add, reword and retire the rules that every change must keep.", add, edit, retire
)


@command("waypost invariants")
@options.words
@option("--all", "everything", is_flag=True, help="Include retired ones.")
@options.limit
def invariants(door: Door, words: tuple[str, ...], everything: bool, limit: int) -> None:
    """List the invariants."""
    name: queries.ListName = "all invariants" if everything else "invariants"
    _say_list(
        door, name, words, limit, knowledge.invariant, "No invariants. `waypost invariant add` adds one."
    )


@command(
    'waypost remember "Tests need the fixture database: make db" --key test-db'
    ' --when "setting up CI, or pytest cannot connect"'
)
@options.text_argument
@option("--key", help="Overwrites the memory with this key. Default: made from the text.")
@options.paths
@options.when
def remember(door: Door, text: str | None, file: str | None, paths: tuple[str, ...], **details: Any) -> None:
    """Keep a fact for later sessions."""
    text = options.required_text(door, text, file, "memory")
    door.say_recorded("Remembered", door.run(operations.remember, text, paths=paths or None, **details))


@command("waypost recall test-db")
@argument("key")
def recall(door: Door, key: str) -> None:
    """Print the memory with this exact key."""
    memory = door.run(operations.recall, key)
    text = lines(memory.text, *(f"\nWritten elsewhere under this key:\n{t}" for t in memory.rival_texts))
    door.warn(knowledge.staleness(memory).strip())
    door.say(memory, text, bare=True)


@command("waypost memories database")
@options.words
@options.limit
def memories(door: Door, words: tuple[str, ...], limit: int) -> None:
    """List memories, newest first, or those that contain the words."""
    _say_list(door, "memories", words, limit, knowledge.memory, "No memories. `waypost remember` keeps one.")


@command("waypost forget test-db")
@argument("key")
def forget(door: Door, key: str) -> None:
    """Withdraw a memory. It stays in history."""
    door.say_recorded("Forgot", door.run(operations.forget, key))


def _say_list(
    door: Door,
    name: queries.ListName,
    words: tuple[str, ...],
    limit: int,
    line: Callable[[Any, datetime], str],
    when_empty: str,
) -> None:
    page = door.run(queries.page, name, TaskFilter(words=words), limit)
    now = door.now
    door.say_list(page, lambda one: line(one, now), "None match." if words else when_empty)
