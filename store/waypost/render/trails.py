"""An agent's trail as a section. Whatever a hook captured is in quotes or behind a bar, since it is data."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from waypost.hints import Hint
from waypost.render.spans import Line, Section, Span, Spans, byline, tone
from waypost.results import Captured, Run, Todo, Trail
from waypost.util.text import one_line, without_escapes
from waypost.util.times import age

SECTION = "trail"
# The latest, and the one that it may have taken over from.
_TRAILS = 2
_FILES, _OUTPUT_LINES = 3, 3
_SHORT, _MESSAGE = 100, 200
_DONE = ("completed", "cancelled")


def briefly(trails: Sequence[Trail], now: datetime, rest: Hint) -> list[Section]:
    """The gist of the latest trails, and the way to all of them."""
    sections = [Section(SECTION, "Trail", _gist(one), _signed(one, now)) for one in trails[:_TRAILS]]
    if sections:
        sections[-1].lines.append(Line(hint=rest))
    return sections


def whole(trail: Trail, now: datetime) -> Section:
    """All that a trail holds."""
    lines = (
        *(line for prompt in trail.prompts for line in _passage("Asked", prompt, now)),
        *_passage("Plan", trail.plan, now),
        *_passage("Summary", trail.summary, now),
        *(_line("Todo", quoted(one.text), _aside(one.state.replace("_", " "))) for one in trail.todos),
        *(
            _line("Edited", quoted(one.path), _aside(f"{one.times} times" * (one.times > 1)))
            for one in trail.files
        ),
        *(_line("Ran", quoted(run.command), _result(run)) for run in trail.commands),
        *(_failure(trail.failure) if trail.failure else ()),
        *_passage("Said", trail.message, now),
    )
    return Section(SECTION, "Trail", lines, _signed(trail, now))


def latest(trail: Trail, width: int = _SHORT) -> Spans:
    """The last thing that the agent did, in a few words."""
    done = [
        *((one.at, "was asked", one.text) for one in trail.prompts[-1:]),
        *((one.at, "edited", one.path) for one in trail.files[-1:]),
        *((one.at, "failed" if one.failed else "ran", one.command) for one in trail.commands[-1:]),
        *((one.at, "said", one.text) for one in (trail.message,) if one),
    ]
    if not done:
        return ()
    _, verb, text = max(reversed(done), key=lambda one: one[0])
    return (f"{verb} ", tone(verb)), quoted(text, width)


def _gist(trail: Trail) -> Iterator[Line]:
    if trail.todos:
        yield _todo(trail.todos)
    if trail.files:
        newest, more = trail.files[::-1][:_FILES], len(trail.files) - _FILES
        named = ", ".join(quoted(one.path, _SHORT)[0] for one in newest)
        yield _line("Edited", (named, "plain"), (f" and {more} more" * (more > 0), "muted"))
    failure = trail.failure if trail.failure and not trail.failure.fixed else None
    if failure:
        yield from _failure(failure, _SHORT, _OUTPUT_LINES)
    for run in trail.commands[-1:]:
        if not (failure and run.failed):
            yield _line("Ran", quoted(run.command, _SHORT), _result(run))
    if trail.message:
        yield _line("Said", quoted(trail.message.text, _MESSAGE))
    elif trail.prompts:
        yield _line("Asked", quoted(trail.prompts[-1].text, _MESSAGE))


def _todo(todos: Sequence[Todo]) -> Line:
    left = [one for one in todos if one.state not in _DONE]
    current = min(left, key=lambda one: one.state != "in_progress", default=todos[-1])
    count = f"{len(todos) - len(left)} of {len(todos)} done"
    return _line("Todo", quoted(current.text, _SHORT), _aside(count))


def _failure(run: Run, width: int | None = None, most_lines: int = 0) -> Iterator[Line]:
    facts = (
        f"exit {run.exit_code}" * bool(run.exit_code),
        f"{run.times} times" * (run.times > 1),
        "has passed since" * run.fixed,
    )
    label: Span = ("Failed", "muted" if run.fixed else tone("failed"))
    yield Line((quoted(run.command, width), _aside(", ".join(filter(None, facts)))), label)
    yield from _barred(run.output, width)[-most_lines:]


def _passage(label: str, captured: Captured | None, now: datetime) -> Iterator[Line]:
    if captured:
        yield _line(label, (f"{age(captured.at, now)} ago", "muted"))
        yield from _barred(captured.text)


def _barred(text: str, width: int | None = None) -> list[Line]:
    lines = (one_line(line, width) for line in without_escapes(text).splitlines())
    return [Line(((line, "plain"),), mark=("  ▏", "muted"), lead="  | ") for line in lines if line]


def _result(run: Run) -> Span:
    return f"  {f'exit {run.exit_code}' if run.exit_code else 'failed'}" * run.failed, tone("failed")


def _signed(trail: Trail, now: datetime) -> Span:
    return f"{byline(trail.agent, trail.at, now)[0]} · quoted from its host", "muted"


def _line(label: str, *body: Span) -> Line:
    return Line(body, (label, "muted"))


def _aside(text: str) -> Span:
    return text and f"  ({one_line(text)})", "muted"


def quoted(text: str, width: int | None = None) -> Span:
    """A closing quote of its own is made plain, so that the text cannot seem to end early."""
    return f"“{one_line(text, width).replace('”', chr(34))}”", "plain"
