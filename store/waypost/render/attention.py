"""What an agent is doing, in words. Whatever a hook captured is in quotes, since it is data."""

import os
from collections.abc import Iterator
from datetime import datetime

from waypost.render.spans import Line, Role, Span
from waypost.render.trails import quoted
from waypost.results.attention import Doing
from waypost.util.text import one_line
from waypost.util.times import age

_ROLES: dict[str, Role] = {"prompt": "warning", "silent": "warning", "failing": "error"}
_ADVICE = {
    "prompt": "Answer it in the agent's own window.",
    "failing": "It has made no commit since the first failure.",
    "silent": "No hook has fired, and it is not seen to run a command.",
}
_VERBS = {"prompted": "was asked", "interrupted": "was interrupted", "unknown": ""}
_MOST_SHARED = 5


def role(doing: Doing) -> Role:
    return _ROLES.get(doing.state, "muted")


def state(doing: Doing, now: datetime) -> Span:
    """The trouble of a stuck agent, in the few cells that a row always has for it."""
    return f"failed {doing.times}x" if doing.times else f"{doing.state} {age(doing.since, now)}", role(doing)


def briefly(doing: Doing) -> str:
    """What a row says beside the agent's `state`."""
    subject = os.path.basename(doing.subject) if doing.state == "edited" else doing.subject
    if doing.state == "interrupted":
        return "interrupted"
    verb = "" if doing.stuck else _VERBS.get(doing.state, doing.state)
    return one_line(f"{verb} {subject}")


def sentence(doing: Doing, width: int = 100) -> str:
    """What completes a sentence that starts with the agent's name."""
    subject = quoted(doing.subject, width)[0] if doing.subject else ""
    match doing.state:
        case "prompt":
            return f"asks permission for {subject}" if subject else "asks for a permission"
        case "failing":
            return f"failed {subject or 'a command'} {doing.times} times"
        case "silent":
            return "is silent"
        case "running":
            return f"is running {subject or 'a command'}"
        case "interrupted":
            return f"was stopped at {subject}" if subject else "was interrupted"
    return f"{_VERBS.get(doing.state, doing.state)} {subject}".strip()


def lines(doing: Doing, now: datetime) -> Iterator[Line]:
    """What the trail's own section does not say: a trouble, a long command, and the files that are shared."""
    if doing.stuck or doing.state in ("running", "interrupted"):
        since = f" · for {age(doing.since, now)}" + f". {_ADVICE.get(doing.state)}" * doing.stuck
        body: Span = (f"{one_line(doing.agent)} {sentence(doing, 300)}", "plain")
        yield Line((body, (since, "muted")), ("Stuck" if doing.stuck else "Now", role(doing)))
    for one in doing.shared[:_MOST_SHARED]:
        also = f"{one_line(one.agent)} has changed {quoted(one.path, 200)[0]} too"
        yield Line(((also, "plain"), (f", on {one.task}", "muted")), ("Overlap", "warning"))
    if (more := len(doing.shared) - _MOST_SHARED) > 0:
        yield Line(((f"and {more:,} more", "muted"),), ("Overlap", "warning"))
