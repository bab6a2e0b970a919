"""`python -m tests.docs.reference` writes the command and key reference from the program itself."""

import inspect
from pathlib import Path

import click
from textual.keys import key_to_character

from tests.support import every_command
from waypost import settings
from waypost.cli import index
from waypost.cli.command import COMMON
from waypost.render.data import to_json
from waypost_tui.key_reference import every_key
from waypost_tui.launch import root

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_GENERATED = "<!-- Written by `make docs`. -->"
_EVERYWHERE = """\
- `--json`, `--as NAME` and `-C DIR` work on every command, before or after its name.
- `-C DIR` runs the command as if it were started in that folder, as in git.
- `--json` prints one object. A list is `{"items": [...], "total": N}`, where `total` counts all matches.
  An error is `{"error": {"code": ..., "message": ...}}`. Any reply may also have `news` and `warnings`.
- Exit codes: 0 done, 1 the store or system failed, 2 bad input, 3 refused by the current state, 4 not found.
- You can [shorten an id](concepts.md#ids). A command that is given several ids changes all of them or none.
- A command asks questions only on a terminal.
- Give `-` as a text to read it from stdin. `--allow-secret` saves text that looks like a credential."""


def pages():
    return {ROOT / "docs/commands.md": _commands(), ROOT / "docs/keys.md": _keys()}


def _commands():
    aliases = ", ".join(f"`{alias}` for `{name}`" for alias, name in index.ALIASES.items())
    blocks = [_GENERATED, "# Commands", f"{_EVERYWHERE}\n- Other spellings: {aliases}."]
    for heading, names in root.sections().items():
        blocks.append(f"## {heading}")
        blocks += [_command(path, command) for path, command in every_command() if path[0] in names]
    rows = ((f"`{key}`", f"`{to_json(one.default)}`", one.meaning) for key, one in settings.SETTINGS.items())
    return "\n\n".join([*blocks, "## Settings", _table(("Setting", "Default", "Meaning"), rows)]) + "\n"


def _command(path, command):
    context, common = click.Context(command), {option.name for option in COMMON}
    usage = [*path, *(one.make_metavar(context) for one in command.params if isinstance(one, click.Argument))]
    blocks = [f"### `{' '.join(usage).strip()}`"]
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        is_verbatim = paragraph.startswith("\b\n")
        blocks.append(f"```\n{paragraph[2:]}\n```" if is_verbatim else paragraph)
    own = (one for one in command.params if isinstance(one, click.Option) and one.name not in common)
    records = (one.get_help_record(context) for one in own)
    if options := [f"- `{flags}` {meaning}".rstrip() for flags, meaning in filter(None, records)]:
        blocks.append("\n".join(options))
    return "\n\n".join([*blocks, "\n".join(("```", *command.examples, "```"))])


def _keys():
    blocks = [
        _GENERATED,
        "# Keys",
        "`?` shows the keys that work where you are. [Supervising](supervising.md#your-terminal) says how "
        "to remap one by its id.\nUnder Where, “lists” means the Board, the Inbox, Plans and Docs, and "
        "“Page” is a record that you opened with `o`.",
    ]
    for heading, remappable in (("On the screens", True), ("In dialogs and the filter", False)):
        keys = [key for key in every_key() if key.remappable == remappable]
        rows = [
            (
                " ".join(f"`{_as_typed(one)}`" for one in key.keys),
                key.description,
                _where(key.scope),
                *[f"`{key.id}`"] * remappable,
            )
            for key in keys
        ]
        blocks += [f"## {heading}", _table(("Key", "Does", "Where", *["Id"] * remappable), rows)]
    return "\n\n".join(blocks) + "\n"


def _where(scope):
    if {"Board", "Activity", "Briefing"} <= set(scope):
        return "every screen"
    return ", ".join(scope).replace("Board, Inbox, Plans, Docs", "lists")


def _as_typed(key):
    character = {"at": "@", "minus": "-", "slash": "/"}.get(key) or key_to_character(key)
    return character if character and character.isprintable() and character != " " else key


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text)
