"""Running a task's verification. The MCP server never reaches this."""

import os
import re
import select
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, takewhile
from typing import NamedTuple

from waypost import limits
from waypost.db.call import Call
from waypost.errors import BadInput, StoreError
from waypost.hints import Hint
from waypost.operations import evidence
from waypost.records import Verification
from waypost.system import git, lifetime
from waypost.util import credentials
from waypost.util.text import encodable
from waypost.work import agents, lookup, own_task

is_id = own_task.is_id

_KEPT_BYTES = evidence.TAIL * 16
_SETTING = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")
_POLL_SECONDS = 0.2
_RENEW_SECONDS = 10
_GRACE_SECONDS = 2
_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def verify(
    call: Call, task_id: str | None, command: Sequence[str], show: Callable[[bytes], None]
) -> Verification:
    """Run the command, without a shell, handing `show` its output as it comes. The lease is kept alive.

    Words such as `CI=1` before it set its variables. The task is by default the caller's only claim.
    """
    if not _split(command)[1]:
        raise BadInput(
            "There is no command to run.", Hint("name one", "verify", task_id or "ID", "pytest", "-q")
        )
    line = limits.text(encodable(spelled(command)), "command")
    with call.store.reading():
        task = lookup.require(call, own_task.require(call, task_id)).id
    facts = evidence.facts(call)
    return record(call, task, line, execute(call, command, call.cwd, show), facts)


class Ran(NamedTuple):
    """How a command ended, with the end of its output."""

    exit_code: int
    duration_ms: int
    output: str


def record(call: Call, task: str, line: str, ran: Ran, facts: dict[str, object]) -> Verification:
    """Save a run, with the `evidence.facts` from before it began."""
    result = {"exit_code": ran.exit_code, "duration_ms": ran.duration_ms}
    return evidence.save(call, task, line, ran.output, facts | result)


def spelled(command: Sequence[str]) -> str:
    """The words as one line, quoted as for a shell."""
    settings, program = _split(command)
    return " ".join((*(f"{name}={shlex.quote(value)}" for name, value in settings), shlex.join(program)))


def _split(command: Sequence[str]) -> tuple[list[tuple[str, str]], Sequence[str]]:
    settings = [word.partition("=")[::2] for word in takewhile(_SETTING.match, command)]
    return settings, command[len(settings) :]


def execute(
    call: Call,
    command: Sequence[str],
    cwd: str,
    show: Callable[[bytes], None],
    stop: threading.Event | None = None,
) -> Ran:
    """Run a command in `cwd`, without a shell, and record nothing.

    With `stop` it has no input and no terminal, and setting the event ends it and what it started.
    """
    settings, program = _split(command)
    if not program:
        raise BadInput("There is no command to run.")
    is_apart, started = stop is not None, time.monotonic()
    try:
        process = subprocess.Popen(
            program,
            cwd=cwd,
            env={**(os.environ if cwd == call.cwd else git.environment()), **dict(settings)},
            stdin=subprocess.DEVNULL if is_apart else None,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=is_apart,
        )
    except (OSError, ValueError) as error:
        shell = (
            " There is no shell: give each word apart, or use -- sh -c '...'." if " " in program[0] else ""
        )
        raise BadInput(
            f"Cannot run {program[0][:80]!r}: {getattr(error, 'strerror', error)}.{shell}"
        ) from None
    kept = b""
    with process, lifetime.tied(process, group=is_apart), _passing_signals_on(process):
        for chunk in _masked(_output(call, process, stop)):
            kept = (kept + chunk)[-_KEPT_BYTES:]
            with suppress(OSError):  # a reader that has gone must not cost the result
                show(chunk)
    # A signal is reported as a shell would.
    code = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return Ran(code, round((time.monotonic() - started) * 1000), kept.decode(errors="replace"))


def _end_group(process: subprocess.Popen[bytes]) -> None:
    """Ask the command and what it started to end, and after a moment make them."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(OSError):
            os.killpg(process.pid, number)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)


def _output(call: Call, process: subprocess.Popen[bytes], stop: threading.Event | None) -> Iterator[bytes]:
    """Until the command ends; empty at each pause. A server that it started may keep the pipe open."""
    assert process.stdout
    pipe, is_open = process.stdout.fileno(), True
    last_reads = 64
    while last_reads:
        if stop and stop.is_set() and process.poll() is None:
            _end_group(process)
        has_ended = process.poll() is not None
        chunk = b""
        if is_open and select.select([pipe], [], [], 0 if has_ended else _POLL_SECONDS)[0]:
            is_open = bool(chunk := os.read(pipe, 1 << 16))
        elif not is_open:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        yield chunk
        if has_ended:
            last_reads = last_reads - 1 if chunk else 0
        _keep_lease(call)


def _masked(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A credential can straddle two reads, so an unfinished line or key waits for more, or for a pause."""
    waiting = b""
    for chunk in chain(chunks, [b""]):
        waiting += chunk
        end = len(waiting)
        if chunk and end < _KEPT_BYTES:
            end = waiting.rfind(b"\n") + 1
            if (key := waiting.rfind(b"-----BEGIN ", 0, end)) > waiting.rfind(b"-----END ", 0, end):
                end = key
        if end:
            yield credentials.mask(waiting[:end].decode("latin-1")).encode("latin-1")
            waiting = waiting[end:]


def _keep_lease(call: Call) -> None:
    if call.caller.is_agent and abs(call.time() - call.now) >= _RENEW_SECONDS * 1000:
        call.now = call.time()
        with suppress(StoreError):
            agents.renew(call)


@contextmanager
def _passing_signals_on(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """An interrupted run is a result too."""
    is_main = threading.current_thread() is threading.main_thread()

    def pass_on(number: int, _frame: object) -> None:
        # The terminal gives Ctrl-C to the command too, and a second one would cut its clean-up short.
        if number != signal.SIGINT or not _is_in_foreground():
            lifetime.signal_family(process, number)

    heeded = (one for one in _PASSED_ON if one != signal.SIGHUP or not lifetime.is_detached())
    before = {one: signal.signal(one, pass_on) for one in heeded if is_main}
    try:
        yield
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)


def _is_in_foreground() -> bool:
    with suppress(OSError), open(os.ctermid(), "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
