"""`waypost hook STAGE [--host HOST]`, without Click: hosts read exit code 2 as "block", so it is always 0."""

import os
import sys

from waypost import limits
from waypost.errors import WaypostError
from waypost.hosts.hook_input import STAGES, Signal
from waypost.operations import heartbeat


def run(arguments: list[str]) -> int:
    try:
        _run(arguments)
    except WaypostError as error:
        _complain(error.message)
    except BrokenPipeError:
        pass  # the host has stopped listening, and unheard news is told again
    except (Exception, KeyboardInterrupt) as error:  # nothing that goes wrong here may stop the agent
        _complain(repr(error))
    return 0


def _run(arguments: list[str]) -> None:
    words = [word for argument in arguments for word in argument.split("=", 1)]
    stage = next((word for word in words if word in STAGES), None)
    if stage is None:
        return _complain(f"Name one of: {', '.join(STAGES)}.")
    options = dict(zip(words, words[1:], strict=False))  # noqa: RUF007 (itertools is one more import)
    data = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(limits.HOOK_INPUT + 1)
    if len(data) > limits.HOOK_INPUT:
        return _complain(f"The input is over the limit of {limits.HOOK_INPUT:,} bytes, so nothing was done.")
    signal = Signal(stage, options.get("--host"), data)
    name = options.get("--as")
    if (
        stage == "tool"
        and not name
        and heartbeat.all_quiet(signal.cwd, signal.host, signal.session_id, signal.subagent, signal.seen)
    ):
        return None
    if heartbeat.has_store(signal.cwd):
        from waypost.hosts.answers import answer

        answer(signal, name)
    return None


def _complain(message: str) -> None:
    try:  # noqa: SIM105 (contextlib is one more import)
        os.write(2, f"waypost hook: {message}\n".encode(errors="replace"))
    except OSError:
        pass
