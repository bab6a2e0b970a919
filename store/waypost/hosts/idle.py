"""The hook that Claude Code leaves running after a turn. When it exits with code 2, a new turn starts."""

import os
import signal as signals
import sys
from collections.abc import Callable

from waypost.hosts.hook_input import Signal
from waypost.operations import idling
from waypost.operations.idling import WAKE_UP

_WAKE = 2


def run(signal: Signal, prepare: Callable[[], None]) -> int:
    pid = os.environ.get("CLAUDE_PID", "")
    # Without its interface the host has no idle time, and it may wait for this hook before it exits.
    has_interface = signal.host == "claude" and os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli"
    if not (has_interface and signal.session_id and pid.isdecimal()) or signal.subagent:
        return 0

    def wake_due() -> None:
        prepare()
        from waypost.operations import waking
        from waypost.session import Arrival, Session

        with Session.open(signal.cwd, arrival=Arrival("hook", signal.host, signal.session_id)) as session:
            session.without_renewing().run(waking.wake_due)

    for ending in (signals.SIGTERM, signals.SIGHUP):
        signals.signal(ending, signals.default_int_handler)
    try:
        if not idling.until_woken(signal.cwd, signal.session_id, int(pid), wake_due):
            return 0
    except KeyboardInterrupt:
        return 0
    print(WAKE_UP, file=sys.stderr, flush=True)
    return _WAKE
