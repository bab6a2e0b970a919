"""What each hook does, and how its host wants to be answered."""

import json
import os
import sys

from waypost.errors import StoreError
from waypost.hosts.hook_input import Signal
from waypost.operations import hooks
from waypost.render import paint, replies
from waypost.session import Arrival, Receipt, Session

# Hosts give a hook seconds, and the agent waits meanwhile.
_PATIENCE_SECONDS = 2.0
_BEFORE_COMPACTION = ("PreCompact", "PreCompress", "preCompact")
_TAKE_NO_TEXT = ("beforeSubmitPrompt", "subagentStart")


def answer(signal: Signal, name: str | None) -> None:
    if _is_echo(signal):
        return
    begins = signal.stage == "start" and signal.event not in _BEFORE_COMPACTION
    source = (signal.source or "startup") if begins else None
    arrival = Arrival("hook", signal.host, signal.session_id, signal.subagent, source)
    if signal.stage == "end":
        arrival = arrival._replace(may_be_new=False)  # hosts end sessions that never started
    try:
        session = Session.open(signal.cwd, name, arrival=arrival, patience=_PATIENCE_SECONDS)
    except StoreError as error:
        if begins:
            _say(signal, f"Waypost, this project's memory, cannot be read. Tell the person: {error.message}")
        raise
    with session:
        if signal.stage == "end" and session.caller.anonymous:
            return
        text, receipt = respond(session, signal)
        if text:
            _say(signal, text)
            session.heard(receipt)


def respond(session: Session, signal: Signal) -> tuple[str, Receipt]:
    if signal.stage == "end" or (signal.stage == "stop" and signal.subagent):
        session.run(hooks.leave, signal.subagent or signal.session_id, cleared=signal.reason == "clear")
    elif signal.stage == "stop":
        session.run(hooks.wait)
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
