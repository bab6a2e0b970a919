"""What to type instead: for a mistyped command, and for the spellings of Beads that differ here."""

from collections.abc import Sequence

import click

from waypost.cli import index
from waypost.hints import Message
from waypost.render import guesses

_NOTE = "`waypost note ID TEXT` adds a note."
_CLAIM = "Work is taken with a claim: `waypost claim ID --as NAME`."
_DEFER = "Use `waypost defer ID --until WHEN`."
_IN_DESCRIPTION = "Put it in the description (`waypost update ID -d TEXT`), or use `waypost doc add`."
_FIXED_ORDER = "The order is fixed: priority, begun work, oldest. `waypost list --sort KEY` has others."
_FILTERS = "`waypost ready` filters by -l, -t, -p and --parent, and lists only work that nobody holds."
_SHOW = "`waypost show ID` always gives the whole record, children included."

_COMMANDS = {
    "comments": f"{_NOTE} `waypost show ID` lists them.",
    "reclaim": "A lapsed claim is ready again by itself: take it with `waypost claim ID`.",
    "label": "Use `waypost update ID --add-label LABEL`.",
    "edit": "Use `waypost update ID`.",
    "delete": "Use `waypost close ID --reason TEXT`; `waypost redact ID` blanks its text.",
    "undefer": "Use `waypost unblock ID`.",
    "epic": "Use `waypost plan list` and `waypost plan show ID`.",
    "status": "Use `waypost prime`, or `waypost stats` for the counts.",
    **dict.fromkeys(("context", "onboard", "quickstart"), "Use `waypost prime`."),
    "q": "Use `waypost create TITLE --silent`.",
    "count": "`waypost list --json` gives the `total`.",
    "children": "Use `waypost list --parent ID`.",
    "help": "Use `waypost --help`, or `waypost COMMAND --help`.",
    "version": "Use `waypost --version`.",
}
_TASK_FIELDS = {
    **dict.fromkeys(("-a", "--assignee"), _CLAIM),
    **dict.fromkeys(("--notes", "--append-notes"), _NOTE),
    **dict.fromkeys(("--design", "--due"), _IN_DESCRIPTION),
    "--defer": _DEFER,
    "--stdin": "`waypost create TITLE -d -` reads the description from stdin.",
}
_EXCLUSIONS = {
    f"--exclude-{term}": f"Use `waypost list --exclude {term}:NAME`; `ready` takes it too."
    for term in ("label", "type")
}
_LISTS = {
    **dict.fromkeys(("-s", "--sort"), _FIXED_ORDER),
    **dict.fromkeys(("-u", "--unassigned", "--label-any"), _FILTERS),
    **_EXCLUSIONS,
    "--explain": "`waypost blocked` says why work is blocked.",
}
_WORDS = {
    "create": _TASK_FIELDS | {"--id": "Ids are random. `waypost import` keeps those of another tracker."},
    "update": _TASK_FIELDS
    | dict.fromkeys(("--if-status", "--if-assignee"), "Use `waypost update ID --if-version N`.")
    | {"--force": "`waypost claim ID --take` takes claimed work; `waypost close ID --force` skips criteria."},
    "ready": _LISTS,
    "list": _EXCLUSIONS,
    "show": dict.fromkeys(("--short", "--long", "--children"), _SHOW)
    | {"--current": "`waypost whoami` shows your current work."},
    "close": {"--claim-next": "Close it, then run `waypost claim --next`."},
    "dep": {
        "--blocks": "`waypost dep add A B` makes A wait on B.",
        "cycles": "Loops are refused. `waypost conflicts` lists those that a merge made.",
    },
    "prime": dict.fromkeys(
        ("--full", "--mcp", "--stealth", "--export"), "`waypost prime --budget BYTES` sets its size."
    ),
}


def for_command(typed: str, commands: Sequence[str]) -> str:
    if typed in _COMMANDS:
        return _COMMANDS[typed]
    if meant := guesses.operations(typed):
        return Message("", meant)
    close = guesses.alike(typed, commands)
    return f"Did you mean {' or '.join(close)}?" if close else "`waypost --help` lists them."


def for_usage(error: click.UsageError, arguments: Sequence[str]) -> str:
    """What was wrong, and what to type instead."""
    path = error.ctx.command_path if error.ctx else "waypost"
    name = path.partition(" ")[2].partition(" ")[0]
    known = _WORDS.get(index.ALIASES.get(name, name), {})
    words = (argument.partition("=")[0] for argument in arguments)
    instead = next((known[word] for word in words if word in known), None)
    wrong = error.format_message()
    if isinstance(error, click.NoSuchOption) and error.ctx:
        wrong = error.message + ("" if error.option_name in known else _guess(error.option_name, error.ctx))
    return f"{' '.join(wrong[:500].split())} {instead or f'See `{path} --help`.'}"


def _guess(typed: str, context: click.Context) -> str:
    """Click's own guess counts the dashes as a likeness, so it offers `--title` for `--estimate`."""
    options = (one for one in context.command.get_params(context) if isinstance(one, click.Option))
    flags = [flag for one in options if not one.hidden for flag in one.opts if flag.startswith("--")]
    if context.command.name == "verify":
        return " Put -- before the command."
    if context.command.name == "search" and not typed.startswith("--"):
        return " Put -- before words that start with a dash."
    if meant := guesses.argument(typed, flags):
        return f" Did you mean {meant}?"
    arguments = [one for one in context.command.params if isinstance(one, click.Argument)]
    bare = guesses.argument(typed, (one.human_readable_name.strip("[].") for one in arguments))
    return f" Give {bare} with no flag." if bare else ""
