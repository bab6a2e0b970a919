"""`waypost hook STAGE [--host HOST]`, without Click: hosts read exit code 2 as "block".

So the code is always 0, except from the `idle` hook, where 2 wakes the agent.
"""

import os

from waypost.errors import WaypostError
from waypost.hosts.hook_input import GEMINI_SUBAGENT_TOOL, OUR_TOOLS, STAGES, Signal, read
from waypost.operations import heartbeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def run(arguments: list[str], prepare: "Callable[[], None]" = lambda: None) -> int:
    """`prepare` is called before Peewee is first needed, which for most hooks is never."""
    try:
        return _run(arguments, prepare) or 0
    except WaypostError as error:
        _complain(error.message)
    except BrokenPipeError:
        pass  # the host has stopped listening, and unheard news is told again
    except (Exception, KeyboardInterrupt) as error:  # nothing that goes wrong here may stop the agent
        _complain(repr(error))
    return 0


def _run(arguments: list[str], prepare: "Callable[[], None]") -> int | None:
    folders: list[str] = []
    if any(argument.startswith("-C") for argument in arguments):
        from waypost.system import directory

        folders, arguments = directory.take_from(arguments)
        for folder in folders:
            directory.change_to(folder)
    words = [word for argument in arguments for word in argument.split("=", 1)]
    stage = next((word for word in words if word in STAGES), None)
    if stage is None:
        _complain(f"Name one of: {', '.join(STAGES)}.")
        return None
    options = dict(zip(words, words[1:], strict=False))  # noqa: RUF007 (itertools is one more import)
    signal = Signal(stage, options.get("--host"), given := read())
    # The host's own folder says which worktree the agent is in, but -C says which project.
    if any(folders) and not heartbeat.share_a_store(signal.cwd, os.getcwd()):
        signal = Signal(stage, options.get("--host"), given, os.getcwd())
    if stage == "idle":
        from waypost.hosts import idle

        return idle.run(signal, prepare)
    name = options.get("--as")
    if stage == "permission" and signal.event == "Notification" and not signal.shows_prompt:
        return None  # Gemini has no matcher for the sort of notification
    if signal.session_id and signal.waypost_command and stage != "permission":
        _note_command(signal, signal.session_id)
    if not _is_done_quickly(signal, name) and heartbeat.has_store(signal.cwd, may_join=stage == "start"):
        prepare()
        from waypost.hosts.answers import answer

        answer(signal, name)
    return None


def _note_command(signal: Signal, session_id: str) -> None:
    from waypost.operations import shell_commands

    if signal.stage == "before":
        shell_commands.expect(signal.cwd, session_id, signal.subagent, signal.waypost_command)
    elif not signal.arguments.get("run_in_background"):
        shell_commands.expect(signal.cwd, session_id, signal.subagent, None)


def _is_done_quickly(signal: Signal, name: str | None) -> bool:
    """Most hooks around a tool call need neither Peewee nor a reply."""
    if signal.tool == GEMINI_SUBAGENT_TOOL:
        return False
    if signal.stage == "before":
        return not (signal.subagent and signal.tool.startswith(OUR_TOOLS))
    return (
        signal.stage == "tool"
        and not name
        and heartbeat.all_quiet(
            signal.cwd, signal.host, signal.session_id, signal.subagent, signal.seen, signal.files
        )
    )


def _complain(message: str) -> None:
    try:  # noqa: SIM105 (contextlib is one more import)
        os.write(2, f"waypost hook: {message}\n".encode(errors="replace"))
    except OSError:
        pass
