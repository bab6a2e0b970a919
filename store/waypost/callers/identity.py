"""Who is calling. Names are cooperative, not security."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Literal

from waypost import limits
from waypost.callers import host_sessions, shell_commands
from waypost.db.call import Caller
from waypost.db.events import AGENT
from waypost.db.store import Store
from waypost.errors import StoreError
from waypost.system import git
from waypost.util.text import encodable
from waypost.util.tuples import NamedTuple

# For each host: the variable that holds its session id, and others that only show it is there.
_HOSTS = {
    "codex": ("CODEX_THREAD_ID", ("CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")),
    "cursor": ("CURSOR_CONVERSATION_ID", ("CURSOR_AGENT",)),
    "gemini": ("GEMINI_SESSION_ID", ("GEMINI_CLI",)),
    "claude": ("CLAUDE_CODE_SESSION_ID", ("CLAUDECODE",)),
    "opencode": ("", ("OPENCODE",)),
}
HOST_VARIABLES = tuple(name for session, marks in _HOSTS.values() for name in (session, *marks) if name)
# These run one conversation a process, so the process tells who is calling.
_ONE_SESSION_A_PROCESS = ("claude", "gemini")
# These send several conversations to one MCP server, which must not give them one name.
_SHARE_A_SERVER = ("codex", "cursor", "opencode")
_UNKNOWN_HOST = "agent"


class Arrival(NamedTuple):
    """What a hook or an MCP server knows of its caller. Whoever comes through those is an agent."""

    door: Literal["hook", "mcp"]
    host: str | None = None
    session_id: str | None = None
    subagent: str | None = None
    # Set by the start hook alone: why the session starts.
    source: str | None = None
    # Or else the host only reports on the session, and one that has no name yet is left without one.
    may_be_new: bool = True
    server: str | None = None  # the MCP server's own key, for a session that has no other


def resolve(
    store: Store, name: str | None, environ: Mapping[str, str], cwd: str, arrival: Arrival | None = None
) -> Caller:
    """The caller: the name given, or the host's session, or else the person at the terminal."""
    host = (arrival and arrival.host) or _host(store, environ)
    if host == "claude" and name is None and arrival is None and (own := _shell_subagent(store, environ)):
        return own
    if name is None:
        name = environ.get("WAYPOST_AGENT") or None
    name = None if name is None else limits.name(name)
    if arrival and arrival.door == "hook" and arrival.session_id:
        return _hooked(store, name, environ, cwd, arrival._replace(host=host))
    if name is not None:
        return Caller(name, AGENT, host)
    if host is None and arrival is None:
        return Caller(_person(environ, cwd))
    host = host or _UNKNOWN_HOST
    session_id = (arrival and arrival.session_id) or environ.get(_HOSTS.get(host, ("",))[0])
    key = limits.line(session_id, "session id") if session_id else None
    server = arrival.server if arrival and host not in _SHARE_A_SERVER else None
    # A server keeps the id that it started with, which goes stale when the person changes conversation.
    if host in _ONE_SESSION_A_PROCESS and not (
        key and (arrival is None or host_sessions.is_live(store, key))
    ):
        running = host_sessions.running_in(store, _ancestors())
        if running and running[0] == host and running[1]:
            return Caller(running[1], AGENT, host)
        if running and running[0] == host:  # hooks have named several, and this is one of them
            server = None
    if key:
        return Caller(host_sessions.name_for(store, host, key), AGENT, host)
    if server:
        with suppress(StoreError):  # a store that cannot be written can still be read
            return Caller(_served(store, host, server, cwd), AGENT, host)
    return Caller(host, AGENT, host, anonymous=True)


def _served(store: Store, host: str, key: str, cwd: str) -> str:
    """The name of a session that only its MCP server knows. Its shell finds it by the host's process."""
    from waypost.system import processes

    process = processes.starter() if host in _ONE_SESSION_A_PROCESS else None
    return host_sessions.known(store, key) or host_sessions.begin(
        store, host, key, None, cleared=False, process=process, worktree=encodable(cwd)
    )


def _host(store: Store, environ: Mapping[str, str]) -> str | None:
    present = [host for host, (session, marks) in _HOSTS.items() if any(map(environ.get, (session, *marks)))]
    # One host started from another's shell carries the variables of both. The nearer one is calling.
    running = host_sessions.running_in(store, _ancestors()) if len(present) > 1 else None
    if running and running[0] in present and set(present) <= set(_ONE_SESSION_A_PROCESS):
        return running[0]
    return present[0] if present else None


def _hooked(store: Store, name: str | None, environ: Mapping[str, str], cwd: str, arrival: Arrival) -> Caller:
    host, key = arrival.host or _UNKNOWN_HOST, limits.line(arrival.session_id or "", "session id")
    if not (arrival.may_be_new or host_sessions.known(store, key)):
        return Caller(host, AGENT, host, anonymous=True)
    if arrival.may_be_new and not (name or arrival.subagent):
        host_sessions.carry_on(store, host, key)
    if arrival.source is not None and not arrival.subagent:
        from waypost.system import processes

        pid = environ.get("CLAUDE_PID")
        process = (processes.key_of(pid) if pid else None) if host == "claude" else processes.starter()
        cleared = arrival.source == "clear"
        tmux = _tmux(host, process, environ)
        name = host_sessions.begin(
            store, host, key, name, cleared=cleared, process=process, worktree=encodable(cwd), tmux=tmux
        )
    else:
        name = host_sessions.name_for(store, host, key, name)
    if not arrival.subagent:
        return Caller(name, AGENT, host, hooked=True)
    own = host_sessions.name_for(store, host, limits.line(arrival.subagent, "subagent id"))
    return Caller(own, AGENT, host, hooked=True, parent=name)


def _tmux(host: str, process: str | None, environ: Mapping[str, str]) -> str | None:
    """The session's tmux pane and socket. Codex's shared server has the pane of whichever window began it."""
    from waypost.system import processes

    socket, pane = environ.get("TMUX", "").rsplit(",", 2)[0], environ.get("TMUX_PANE", "")
    if not (socket.startswith("/") and socket.isprintable()):
        return None
    is_shared = host == host_sessions.SHARES_A_PROCESS and (
        process is None or "app-server" in processes.command_line(process.partition("@")[0])
    )
    is_pane = pane.startswith("%") and pane[1:].isdecimal()
    return f"{pane if is_pane and not is_shared else ''} {socket}"


def _shell_subagent(store: Store, environ: Mapping[str, str]) -> Caller | None:
    """The Claude Code subagent whose shell command this is. If two fit, the caller has to name itself."""
    key = environ.get("CLAUDE_CODE_SESSION_ID", "")
    runners = shell_commands.runners(store.folder, key, _shell_lines(environ))
    if not runners - {shell_commands.PARENT}:
        return None
    parent = host_sessions.known(store, key)
    if (environ.get("WAYPOST_AGENT") or parent) != parent:  # set for this command, not for the whole host
        return None
    if len(runners) > 1:
        return Caller("claude", AGENT, "claude", anonymous=True)
    own = host_sessions.name_for(store, "claude", limits.line(runners.pop(), "subagent id"))
    return Caller(own, AGENT, "claude", parent=parent)


def _shell_lines(environ: Mapping[str, str]) -> Iterator[str]:
    from waypost.system import processes

    yield from processes.shell_lines(below=environ.get("CLAUDE_PID"))


def _ancestors() -> Iterator[str]:
    from waypost.system import processes

    return (process.key for process in processes.ancestors())


def _person(environ: Mapping[str, str], cwd: str) -> str:
    try:
        name = git.ask(cwd, "config", "user.name")
    except git.GitFailed:
        name = None
    name = name or environ.get("USER") or environ.get("LOGNAME") or _login()
    return " ".join(encodable(name).split())[: limits.NAME]


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "person"
