"""Shows what `init` found in a new project, and lets a person at a terminal accept each offer with a key."""

import os
import select
import shlex
import sys
import termios
import textwrap
import tty
from collections.abc import Callable, Sequence
from contextlib import suppress

from waypost.cli.door import Door, write
from waypost.errors import WaypostError
from waypost.operations.first_run import ABOUT_HOSTS, Offer
from waypost.render import paint
from waypost.render.layout import lines

# A program that gives `init` a terminal of its own, as `docker run -t` does, looks like a person.
PATIENCE_SECONDS = 30


def command_for(offer: Offer) -> str:
    return shlex.join(("waypost", offer.verb, offer.argument))


def listing(offers: Sequence[Offer], left: Sequence[Offer], *, numbered: bool) -> str:
    """The offers that are `left`. Each keeps its number, so a key pressed twice accepts no other."""
    width = max(len(one.title) for one in left)
    rows = [
        f"  {paint.accent(f'{number}  ') * numbered}{one.title:{width}}  {paint.faint(command_for(one))}"
        for number, one in enumerate(offers, 1)
        if one in left
    ]
    return lines(*rows)


def introduction(offers: Sequence[Offer], *, numbered: bool) -> str:
    return lines(
        "\nFrom what is here, you can:",
        listing(offers, offers, numbered=numbered),
        any(one.verb == "setup" for one in offers) and textwrap.fill(ABOUT_HOSTS, 78),
    )


def has_person(door: Door) -> bool:
    """Whether a person typed this very command. A script that they started shares their terminal.

    A shell gives each typed command a process group of its own, which a script's commands share.
    """
    streams = (sys.stdin, sys.stdout, sys.stderr)
    if door.json or door.session.caller.is_agent or not all(one and one.isatty() for one in streams):
        return False
    with suppress(OSError):
        has_typed_ahead = select.select([sys.stdin], [], [], 0)[0]  # the next lines of a paste
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpid() and not has_typed_ahead
    return False


def ask(door: Door, offers: Sequence[Offer]) -> None:
    """Carry out each offer whose number is pressed, until another key is."""
    left = {str(number): one for number, one in enumerate(offers, 1)}
    patience: float | None = PATIENCE_SECONDS
    while left:
        key = _key(
            paint.strong("Press a number to do it now, or Enter to go on."), patience, left.__contains__
        )
        if key not in left:
            return
        offer, patience = left.pop(key), None
        write(f"\n{paint.strong('$ ' + command_for(offer))}")
        try:
            _carry_out(door, offer)
        except WaypostError as error:
            door.fail(error.code, error.message)
        if left:
            write(f"\nYou can also:\n{listing(offers, [*left.values()], numbered=True)}")


def _carry_out(door: Door, offer: Offer) -> None:
    from waypost.cli.exchange import import_
    from waypost.cli.setup import setup

    chosen = setup if offer.verb == "setup" else import_
    given = {one.name: one.default if one.flags else offer.argument for one in chosen.parameters}
    chosen.run(door, given)


def _key(prompt: str, patience: float | None, is_offer: Callable[[str], bool]) -> str:
    """The next key but a digit that stands for nothing. It is empty if none comes in time."""
    terminal = sys.stdin.fileno()
    settings = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal)
        write(prompt)
        while select.select([terminal], [], [], patience)[0]:
            key = os.read(terminal, 1).decode(errors="replace")
            if is_offer(key) or not key.isdigit():
                return key
        return ""
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)  # and drop the rest of an arrow key
