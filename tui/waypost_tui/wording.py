"""Words the store's hints as the keys that carry them out."""

from collections.abc import Callable

from waypost.hints import Hint, in_a_terminal

# By operation: the default key that does it to the selected record.
_ON_A_RECORD = {
    **dict.fromkeys(("approve", "answer", "resolve"), "a"),
    **dict.fromkeys(("close", "reopen", "forget", "invariant retire"), "x"),
    **dict.fromkeys(("update", "doc edit", "invariant edit"), "e"),
    **dict.fromkeys(("review", "doc diff"), "d"),
    **dict.fromkeys(("show", "history"), "o"),
    "block": "B",  # b would unblock a task that is blocked already
    "unblock": "b",
    "claim": "c",
    "release": "r",
    "check": "C",
    "confirm": "v",
    "defer": "z",
    "handoff": "h",
    "note": "m",
    "merge": "M",
}
# By operation: the default key that does it, or shows its list, whatever is selected.
_ANYWHERE = {
    **dict.fromkeys(("ready", "blocked", "list"), "1"),
    **dict.fromkeys(("memories", "invariants"), "4"),
    **dict.fromkeys(("inbox", "conflicts"), "5"),
    **dict.fromkeys(("plan list", "plan show"), "6"),
    **dict.fromkeys(("activity", "agents"), "8"),
    "decisions": "3",
    "doc list": "7",
    "search": "s",
    "tell": "t",
    "undo": "u",
    "invariant add": "i",
}
# By operation: the palette's entry.
_IN_THE_PALETTE = {
    "create": "New task",
    "decide": "New decision",
    "remember": "New memory",
    "doc add": "New document",
    "redact": "Redact",
}


def as_key(own: Callable[[str], str], hint: Hint) -> str | None:
    """Say which key follows the hint, or None if none does. `own` names the key in a default's place."""
    operation, options = hint.operation, hint.options
    if "allow_secret" in options:
        return "press ctrl+y"  # a dialog's keys cannot be remapped
    if "revision" in options and not operation:
        return "press ctrl+s"
    if "fetch" in options:
        return f"press {own('f')} in its review"
    if "offline" in options:
        return f"press {own('ctrl+p')} and choose “Claim offline”"
    if "go" in options:
        return f"select its claim or message and press {own('w')}"
    if "supersedes" in options or "key" in options:
        operation = "update"
    elif "force" in options:
        operation = "close"
    elif "next" in options and operation == "claim":
        return None
    if operation == "reject" and hint.purpose.startswith("send "):
        return f"select it and press {own('R')}"
    if operation == "reject":
        return f"select it and press {own('h' if 'to' in options else 'x')}"
    if operation in _ON_A_RECORD:
        return f"select it and press {own(_ON_A_RECORD[operation])}"
    if operation in _ANYWHERE:
        return f"press {own(_ANYWHERE[operation])}"
    if operation in _IN_THE_PALETTE:
        return f"press {own('ctrl+p')} and choose “{_IN_THE_PALETTE[operation]}”"
    return in_a_terminal(hint)
