"""Commands on documents."""

from typing import Any

from waypost.cli import options
from waypost.cli.command import Family, argument, command, option
from waypost.cli.door import Door
from waypost.operations import documents, queries
from waypost.operations.queries import TaskFilter
from waypost.records import DOCUMENT_TYPES
from waypost.render import knowledge

_document_id = argument("document_id", metavar="ID")
_TYPES = f"One of: {', '.join(DOCUMENT_TYPES)}."


@command(
    'waypost doc add "Policies spec" --points-to docs/policies.md --task wp-7k2m9qd4xe',
    'waypost doc add "Token contract" -t contract --file draft.md --path "src/auth/**"',
)
@argument("title")
@options.text_argument
@option("--points-to", metavar="PATH", help="Point to this file of the repository, and store no copy.")
@option("-t", "--type", default="spec", metavar="TYPE", help=f"{_TYPES} Default: spec.")
@options.many("--task", "tasks", metavar="ID", help="A task or plan that must read it.")
@options.paths
def add(door: Door, text: str | None, file: str | None, points_to: str | None, **details: Any) -> None:
    """Store a document, or point to a file in the repository."""
    text = options.given_or_read(door, text, file, "text")
    added = door.run(documents.add, text=text, file=points_to, **details)
    door.say(added, f"Added {knowledge.document(added, door.now)}")


@command("waypost doc edit wp-2fq8c6vh1m --file draft.md --revision 3")
@_document_id
@options.text_argument
@option(
    "--revision",
    type=int,
    least=1,
    metavar="N",
    help="The revision that you edited. Default: the last that you read.",
)
@option("--title")
@option("-t", "--type", metavar="TYPE", help=_TYPES)
@option("--points-to", metavar="PATH", help="Where its file has moved to.")
@options.many("--task", "add_tasks", metavar="ID", help="Link it to this task or plan.")
@options.many("--remove-task", "remove_tasks", metavar="ID", help="Unlink it from this one.")
@options.paths
def edit(
    door: Door,
    text: str | None,
    file: str | None,
    points_to: str | None,
    paths: tuple[str, ...],
    **details: Any,
) -> None:
    """Write a new revision, or change its title, links or paths."""
    text = options.given_or_read(door, text, file, "text")
    edited = door.run(documents.edit, text=text, file=points_to, paths=paths or None, **details)
    door.say(edited, f"Saved {knowledge.document(edited, door.now)}")


@command("waypost doc show wp-2fq8c6vh1m", "waypost doc show wp-2fq8c6vh1m --raw > draft.md")
@_document_id
@option("--revision", type=int, metavar="N", help="An earlier revision.")
@option("--raw", is_flag=True, help="Only the text.")
def show(door: Door, document_id: str, revision: int | None, raw: bool) -> None:
    """Print a document."""
    read = door.run(documents.read, document_id, revision)
    door.say(read, read.text.rstrip("\n") if raw else knowledge.reading(read, door.now, revision), bare=raw)


@command("waypost doc list", "waypost doc list type:contract token")
@options.words
@options.limit
def list_(door: Door, words: tuple[str, ...], limit: int) -> None:
    """List the documents, newest first."""
    page, now = door.run(queries.page, "documents", TaskFilter.of(" ".join(words)), limit), door.now
    empty = "No documents match." if words else "No documents. `waypost doc add` adds one."
    door.say_list(page, lambda one: knowledge.document(one, now), empty)


@command("waypost doc diff wp-2fq8c6vh1m 1 3")
@_document_id
@argument("old", type=int, required=False)
@argument("new", type=int, required=False)
def diff(door: Door, document_id: str, old: int | None, new: int | None) -> None:
    """Compare two revisions. By default, the last change."""
    pair = door.run(documents.compare, document_id, old, new)
    door.say(pair, knowledge.comparison(pair))


doc = Family("doc", "Keep specs, architecture notes, contracts and diagrams.", add, edit, show, list_, diff)
