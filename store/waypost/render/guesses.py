"""What was meant by a verb or an argument that does not exist. Meaning comes before spelling."""

from collections.abc import Iterable
from difflib import get_close_matches

from waypost.hints import Hint

_CREATE = Hint("make a task", "create", "TITLE")
_NOTE = Hint("add a note", "note", "ID", "TEXT")
_CHECKPOINT = Hint("save where you are", "checkpoint", done="TEXT", next="TEXT")
_CLOSE = Hint("finish a task", "close", "ID")
_VERBS = {
    "get read info inspect describe details cat fetch view": (Hint("see a record", "show", "ID"),),
    "add make file insert new": (_CREATE, _NOTE),
    "start begin take work pick grab": (Hint("take a task", "claim", "ID"),),
    "finish complete end done": (_CLOSE, Hint("ask for a review", "submit", "ID", done="TEXT")),
    "todo todos task tasks issue issues backlog ls": (Hint("see unfinished tasks", "list"), _CREATE),
    "next available": (Hint("see what is ready", "ready"), Hint("take the best of it", "claim", next=True)),
    "log logs comment": (_NOTE, Hint("see what was done", "activity")),
    "find grep query lookup": (Hint("look for a record", "search", "WORDS"),),
    "assign reassign delegate transfer": (
        Hint("take a task", "claim", "ID"),
        Hint("pass yours on", "handoff", "ID", done="TEXT", next="TEXT", to="NAME"),
    ),
    "rm remove del delete drop cancel archive": (Hint("drop a task", "close", "ID", reason="TEXT"),),
    "save progress snapshot commit": (_CHECKPOINT, Hint("keep a fact", "remember", "TEXT")),
    "resume continue load brief briefing recover context status": (Hint("get your briefing", "prime"),),
    "mine current claims": (Hint("see your claims", "list", mine=True),),
    "me whoami": (Hint("see your name and your work", "prime"),),
    "stop pause abandon unassign unclaim": (
        Hint("pass your work on", "handoff", "ID", done="TEXT", next="TEXT"),
    ),
    "set change modify rename edit": (Hint("edit a task", "update", "ID", title="TEXT"),),
    "test run": (Hint("record a test run", "verify", "ID", "COMMAND"),),
    "link depend depends deps": (Hint("make A wait on B", "dep add", "A", "B"),),
    "memory memorize learn store": (Hint("keep a fact", "remember", "TEXT"), Hint("list them", "memories")),
    "send message notify": (Hint("send a memo", "tell", "NAME", "TEXT"),),
    "question": (Hint("ask the person", "ask", "TEXT"),),
    "open": (Hint("see a record", "show", "ID"), Hint("open a closed task again", "reopen", "ID")),
}
_MEANINGS = {verb: hints for verbs, hints in _VERBS.items() for verb in verbs.split()}

# Names for the same argument. The first of a group that the command or tool has is the one suggested.
_ARGUMENTS = (
    "id task ids task_id issue issue_id key",
    "text description content body message note comment details desc",
    "done summary progress completed",
    "next next_step next_steps todo",
    "why reason rationale because message",
    "title choice name decision summary",
    "query words search q",
    "labels label tags tag",
    "deps add_deps depends_on dependencies blocked_by",
    "command cmd",
    "exit_code code",
    "limit max count",
    "status state",
)
# These remove something or override a guard, so a likeness of spelling is no reason to name them.
_DESTRUCTIVE = "forget redact restore undo reject resolve retire remove force take clear fix allow_secret"


def operations(typed: str) -> tuple[Hint, ...]:
    """The operations that a verb stands for. `get_task` is read as `get`."""
    word = _plain(typed).removeprefix("waypost_")
    return _MEANINGS.get(word) or _MEANINGS.get(word.partition("_")[0], ())


def argument(typed: str, known: Iterable[str]) -> str | None:
    """The known argument that means the same, or else one that is spelled like it."""
    names = {_plain(name): name for name in known}
    groups = (group for group in map(str.split, _ARGUMENTS) if _plain(typed) in group)
    meant = (names[name] for group in groups for name in group if name in names)
    return next(meant, None) or next(iter(alike(typed, names.values())), None)


def alike(typed: str, known: Iterable[str]) -> list[str]:
    """Up to two harmless names that are spelled like it, the closest first."""
    word, harmful = _plain(typed), _DESTRUCTIVE.split()
    names = {_plain(name): name for name in known}
    close = get_close_matches(word, names, n=2, cutoff=0.7)
    close = close or [name for name in names if word.startswith(f"{name}_")][:1]
    return [names[name] for name in close if not any(f"{name}_".startswith(f"{one}_") for one in harmful)]


def _plain(name: str) -> str:
    return name[:60].lower().lstrip("-").replace("-", "_")
