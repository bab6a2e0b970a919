"""What each hook does, and how its host wants to be answered."""

import json
import os
import sys
import threading
from collections.abc import Callable

from waypost.errors import StoreError, WaypostError
from waypost.hosts.hook_input import Signal
from waypost.operations import hooks
from waypost.render import paint, replies
from waypost.session import Arrival, Receipt, Session

# Hosts give a hook seconds, and the agent waits meanwhile.
_PATIENCE_SECONDS = 2.0
# `setup` asks for ten seconds at the start.
_WHOLE_SECONDS = 4.5
_PARTIAL_SECONDS = 2.0
_BEFORE_COMPACTION = ("PreCompact", "PreCompress", "preCompact")
_TAKE_NO_TEXT = ("beforeSubmitPrompt", "subagentStart")


class _Reply:
    """A host takes one answer, so the first that is ready is the one."""

    def __init__(self, signal: Signal) -> None:
        self._signal = signal
        self._speaking = threading.Lock()
        self._is_given = False

    def is_given(self) -> bool:
        with self._speaking:
            return self._is_given

    def give(self, text: str) -> bool:
        with self._speaking:
            is_first, self._is_given = not self._is_given, True
            if is_first:
                _say(self._signal, text)
            return is_first


def answer(signal: Signal, name: str | None) -> None:
    if _is_echo(signal):
        return
    begins = signal.stage == "start" and signal.event not in _BEFORE_COMPACTION
    source = (signal.source or "startup") if begins else None
    arrival = Arrival("hook", signal.host, signal.session_id, signal.subagent, source)
    if signal.stage == "end":
        arrival = arrival._replace(may_be_new=False)  # hosts end sessions that never started
    if begins and signal.event not in _TAKE_NO_TEXT:
        _brief_in_time(signal, name, arrival)
    else:
        _answer(signal, name, arrival, _Reply(signal))


def _answer(signal: Signal, name: str | None, arrival: Arrival, reply: _Reply) -> None:
    with Session.open(signal.cwd, name, arrival=arrival, patience=_PATIENCE_SECONDS) as session:
        if signal.stage == "end" and session.caller.anonymous:
            return
        text, receipt = respond(session, signal)
        if text and reply.give(text):
            session.heard(receipt)


def _brief_in_time(signal: Signal, name: str | None, arrival: Arrival) -> None:
    """The whole briefing; or else what can be read without waiting; or else why there is none."""
    reply = _Reply(signal)

    def brief_partly(trouble: str) -> None:
        from waypost.operations.briefing import despite

        with Session.open_as_it_is(signal.cwd, name, arrival) as session:
            reply.give(session.run(despite, trouble))

    failure = _within(_WHOLE_SECONDS, lambda: _answer(signal, name, arrival, reply))
    if failure and not reply.is_given():
        sys.setswitchinterval(0.0001)  # the first attempt may still be busy, as with a migration
        trouble = failure.message if isinstance(failure, WaypostError) else f"Waypost failed: {failure!r}."
        _within(_PARTIAL_SECONDS, lambda: brief_partly(trouble))
        reply.give(f"Waypost, this project's memory, cannot be read. Tell the person: {trouble}")
    if failure:
        raise failure


def _within(seconds: float, work: Callable[[], None]) -> Exception | None:
    """What went wrong, if anything. Work that is late ends with the process, and its write is undone."""
    outcome: list[Exception | None] = []

    def attempt() -> None:
        try:
            work()
            outcome.append(None)
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    late = f"The store took over {seconds:g} s to answer; it may be busy, or being upgraded."
    return outcome[0] if outcome else StoreError(late)


def respond(session: Session, signal: Signal) -> tuple[str, Receipt]:
    if signal.seen:
        session.run(hooks.record, signal.seen)
    if signal.stage == "end" or (signal.stage == "stop" and signal.subagent):
        session.run(hooks.leave, signal.subagent or signal.session_id, cleared=signal.reason == "clear")
    elif signal.stage == "stop":
        session.run(hooks.wait)
    elif signal.stage in ("before", "compact"):
        pass
    elif signal.event in _BEFORE_COMPACTION:
        session.run(hooks.owe_briefing)
    elif (
        session.run(hooks.is_owed_briefing) or signal.stage == "start"
    ) and signal.event not in _TAKE_NO_TEXT:
        from waypost.operations.briefing import prime

        briefed = session.run(prime)
        return briefed.briefing.text, briefed.receipt
    elif signal.event not in _TAKE_NO_TEXT:
        delivery = session.news()
        reminders = [f"Waypost: {reminder}" for reminder in session.run(hooks.reminders)]
        return "\n".join(filter(None, (replies.news(delivery.items), *reminders))), delivery.receipt
    return "", Receipt()


def _is_echo(signal: Signal) -> bool:
    """Cursor runs Claude Code's hooks as well as its own. Where it has its own, the others stay silent."""
    if signal.host != "cursor" or signal.installed_for != "claude":
        return False
    try:
        with open(os.path.join(signal.cwd, ".cursor", "hooks.json"), "rb") as file:
            return b"waypost hook" in file.read()
    except OSError:
        return False


def _say(signal: Signal, text: str) -> None:
    text = paint.finish(text)
    # Codex refuses a reply with keys that it does not know, so each host gets only its own.
    nested = {"hookSpecificOutput": {"hookEventName": signal.event, "additionalContext": text}}
    sys.stdout.write(json.dumps({"additional_context": text} if signal.host == "cursor" else nested) + "\n")
    sys.stdout.flush()
