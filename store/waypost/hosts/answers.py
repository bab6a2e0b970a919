"""What each hook does, and how its host wants to be answered."""

import json
import os
import sys
import threading
from collections.abc import Callable

from waypost.errors import StoreError, WaypostError
from waypost.hosts.hook_input import GEMINI_SUBAGENT_TOOL, Signal
from waypost.operations import hooks, recalling, shell_commands
from waypost.render import paint, replies
from waypost.session import Arrival, Receipt, Session
from waypost.system import gitdir

# Hosts give a hook seconds, and the agent waits meanwhile.
_PATIENCE_SECONDS = 2.0
# `setup` asks for ten seconds at the start.
_WHOLE_SECONDS = 4.5
_PARTIAL_SECONDS = 2.0
# Not an interruption, which the person meant, nor a failure, whose hook is not listened to.
_ENDS_THAT_CAN_GO_ON = ("Stop", "AfterAgent")

# The text for the model, and what it tells.
Said = tuple[str, Receipt]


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
    begins = _handler(signal) is _start
    source = (signal.source or "startup") if begins else None
    if awaited := begins and _awaited(signal):
        name = awaited[0]
    arrival = Arrival("hook", signal.host, signal.session_id, signal.subagent, source)
    if signal.stage == "end" or signal.is_helper:
        arrival = arrival._replace(may_be_new=False)  # hosts end sessions that never started
    if begins and signal.takes_text:
        _brief_in_time(signal, name, arrival)
    else:
        _answer(signal, name, arrival, _Reply(signal))


def _answer(signal: Signal, name: str | None, arrival: Arrival, reply: _Reply) -> None:
    with Session.open(signal.cwd, name, arrival=arrival, patience=_PATIENCE_SECONDS) as session:
        if not arrival.may_be_new and session.caller.anonymous:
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


def respond(session: Session, signal: Signal) -> Said:
    """Do what the event calls for."""
    if signal.seen and not signal.is_helper:
        session.without_renewing().run(hooks.record, signal.seen)
    return _handler(signal)(session, signal) or ("", Receipt())


def _handler(signal: Signal) -> Callable[[Session, Signal], Said | None]:
    match signal.stage, signal.event:
        case _ if signal.is_helper:
            return _helper_stopped
        case "start", "PreCompact" | "PreCompress" | "preCompact":
            return _owe_briefing
        case "compact", "PostCompact":
            return _after_compaction
        case "stop", _ if signal.subagent:
            return _end
        case "tool", _ if signal.tool == GEMINI_SUBAGENT_TOOL:
            return _stand_in_returned
        case "before", _ if signal.tool == GEMINI_SUBAGENT_TOOL:
            return _stand_in_called
        case stage, _:
            return _BY_STAGE[stage]


def _start(session: Session, signal: Signal) -> Said | None:
    if signal.source in ("compact", "clear"):
        session = _still_waiting(session)
    session.run(hooks.begin_turn)
    if signal.source != "resume":
        session.run(hooks.lose_context)
    if awaited := _awaited(signal):
        from waypost.operations.starting import take_up

        session.run(take_up, *awaited)
    if signal.takes_text:
        return _brief(session)
    session.run(hooks.owe_briefing)
    return None


def _awaited(signal: Signal) -> tuple[str, str] | None:
    """The name and the task of a new session that `start` opened."""
    is_new = not signal.subagent and signal.source in (None, "", "startup")
    return gitdir.awaited(signal.cwd, signal.host) if is_new else None


def _prompt(session: Session, signal: Signal) -> Said | None:
    session.run(hooks.begin_turn)
    return _catch_up(session, signal)


def _catch_up(session: Session, signal: Signal) -> Said | None:
    """The briefing that is owed, or else news, reminders and records. They keep until they would arrive."""
    if not signal.takes_text:
        return None
    if session.run(hooks.has_stand_in):
        return session.run(recalling.recall, signal.files, signal.prompt, ())
    if session.run(hooks.is_owed_briefing):
        return _brief(session)
    delivery = session.news()
    reminders = [f"Waypost: {reminder}" for reminder in session.run(hooks.reminders)]
    recalled, receipt = session.run(recalling.recall, signal.files, signal.prompt, delivery.receipt.in_full)
    text = "\n".join(filter(None, (replies.news(delivery.items), *reminders, recalled)))
    return text, delivery.receipt.joined(receipt)


def _name_the_caller(session: Session, signal: Signal) -> None:
    """Put a subagent's name in its call of our MCP tool. Whether the call is allowed stays with the host."""
    if session.caller.parent and not signal.arguments.get("agent"):
        named = signal.arguments | {"agent": session.caller.name}
        _write({"hookSpecificOutput": {"hookEventName": signal.event, "updatedInput": named}})


def _permission(session: Session, signal: Signal) -> None:
    """Note the prompt. With no reply, the choice stays with the host and the person."""
    from waypost.operations import permission_prompts

    # Claude Code's notification comes seconds after its request, and may be about a subagent's.
    if (signal.host, signal.event) != ("claude", "Notification"):
        session.run(permission_prompts.expect, signal.session_id)
    if signal.shows_prompt:
        session.without_renewing().run(permission_prompts.show, signal.session_id, signal.transcript)


def _stand_in_called(session: Session, _: Signal) -> None:
    session.run(hooks.count_stand_ins, 1)


def _stand_in_returned(session: Session, signal: Signal) -> Said | None:
    session.run(hooks.count_stand_ins, -1)
    return _catch_up(session, signal)


def _owe_briefing(session: Session, _: Signal) -> None:
    session = _still_waiting(session)
    session.run(hooks.lose_context)
    session.run(hooks.owe_briefing)


def _before_compaction(session: Session, _: Signal) -> None:
    session = _still_waiting(session)
    session.run(hooks.lose_context)  # a subagent has no start hook after it
    session.run(hooks.set_compacting, True)


def _helper_stopped(session: Session, signal: Signal) -> None:
    """The summary comes here first, in time for the briefing that follows a compaction."""
    session = session.without_renewing()
    if summary := signal.as_summary(is_expected=session.run(hooks.is_compacting)):
        session.run(hooks.record, summary)


def _after_compaction(session: Session, signal: Signal) -> None:
    _still_waiting(session).run(hooks.set_compacting, False)
    if signal.trigger == "manual":  # no turn follows
        _stop(session, signal)


def _stop(session: Session, signal: Signal) -> Said | None:
    """The agent waits, unless the person has just sent it something."""
    from waypost.operations import waking

    _expect_no_command(signal)
    if signal.event in _ENDS_THAT_CAN_GO_ON and signal.host != "cursor":
        if not session.run(waking.goes_on):
            return None
        session.run(hooks.begin_turn)
        if (said := _catch_up(session, signal)) and said[0]:
            return said
    session.run(hooks.wait)
    return None


def _end(session: Session, signal: Signal) -> None:
    _expect_no_command(signal)
    key = signal.subagent or signal.session_id
    session.without_renewing().run(hooks.leave, key, cleared=signal.reason == "clear")


_BY_STAGE: dict[str, Callable[[Session, Signal], Said | None]] = {
    "start": _start,
    "prompt": _prompt,
    "before": _name_the_caller,
    "permission": _permission,
    "tool": _catch_up,
    "compact": _before_compaction,
    "stop": _stop,
    "end": _end,
}


def _brief(session: Session) -> Said:
    from waypost.operations.briefing import prime

    briefed = session.run(prime)
    return briefed.briefing.text, briefed.receipt


def _still_waiting(session: Session) -> Session:
    """A session that leaves a waiting agent waiting, for what a host does between turns as well as in one."""
    passive = session.without_renewing()
    return passive if passive.run(hooks.is_waiting) else session


def _expect_no_command(signal: Signal) -> None:
    if signal.session_id:  # a refused command has no hook after it
        shell_commands.expect(signal.cwd, signal.session_id, signal.subagent, None)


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
    if signal.stage == "stop" and signal.host != "claude":  # which would show a block as an error
        _write({"decision": "block", "reason": text})
        return
    # Codex refuses a reply with keys that it does not know, so each host gets only its own.
    nested = {"hookSpecificOutput": {"hookEventName": signal.event, "additionalContext": text}}
    _write({"additional_context": text} if signal.host == "cursor" else nested)


def _write(reply: object) -> None:
    sys.stdout.write(json.dumps(reply) + "\n")
    sys.stdout.flush()
