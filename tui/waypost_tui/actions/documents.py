"""Makes, edits, links and compares documents."""

from contextlib import suppress
from typing import Any

from waypost.errors import Outdated, WaypostError
from waypost.operations import documents, lists, queries, supervision
from waypost.records import DOCUMENT_TYPES, Document, Task
from waypost.session import Session
from waypost.util.text import fold
from waypost_tui import terminal
from waypost_tui.actions.asking import ask
from waypost_tui.context import AppContext
from waypost_tui.forms import Answers, Field, Form, Outcome, lines, named, outcome, paths_field

_OFFERED = 50


async def new(ctx: AppContext, _: object) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(
            documents.add,
            answers["title"],
            text=answers["text"] if answers["text"].strip() else None,
            file=answers["file"].strip() or None,
            type=answers["type"],
            paths=lines(answers["paths"]),
        )
        return outcome(
            f"Added {named(reply.value.title)}. {ctx.own('L')} links it to a task.", reply, reply.value.id
        )

    fields = (
        Field("title", "Title"),
        Field("type", "Type", DOCUMENT_TYPES[0], "choice", options=DOCUMENT_TYPES),
        Field("text", "Text", kind="text", hint="Markdown, or diagram source"),
        Field("file", "Or a file", hint="A file of the repository to point to"),
        paths_field(()),
    )
    await ask(ctx, Form("New document", fields, save))


async def edit(ctx: AppContext, document: Document) -> None:
    # Read afresh, so that the text and its revision belong together.
    read = await ctx.store.run(documents.read, document.id, fresh=False)
    if read.record.status == "withdrawn":
        ctx.say(f"That document was withdrawn. {ctx.own('n')} on the Docs screen makes a new one.", "warning")
    elif path := read.path:
        terminal.in_terminal(ctx.app, lambda: terminal.edit_file(path))
        await ctx.live.catch_up()
    elif (text := terminal.in_terminal(ctx.app, lambda: terminal.edit_text(read.text))) == read.text:
        ctx.say("Nothing changed.")
    else:
        await _save(ctx, read.record, text)


async def _save(ctx: AppContext, base: Document, text: str, *, insist: bool = False) -> None:
    def write(session: Session) -> Outcome:
        writer = session.allowing_secrets() if insist else session
        reply = writer.ask(documents.edit, base.id, text=text, revision=base.revision)
        return outcome(f"Saved revision {reply.value.revision} of {named(base.title)}.", reply)

    try:
        await ctx.report(await ctx.store.write(write))
    except WaypostError as refusal:
        latest = base
        if isinstance(refusal, Outdated):
            with suppress(WaypostError):
                latest = await ctx.store.run(documents.document, base.id)
        await _offer_draft(ctx, latest, text, refusal)


async def _offer_draft(ctx: AppContext, base: Document, text: str, refusal: WaypostError) -> None:
    from waypost_tui.dialogs.revisions import DraftDialog

    async def chosen(choice: str | None) -> None:
        draft = text
        if choice == "edit":
            try:
                draft = terminal.in_terminal(ctx.app, lambda: terminal.edit_text(text))
            except terminal.EditorFailed as error:
                ctx.say(error.message, "error")
        if choice in ("save", "insist") or draft != text:
            await _save(ctx, base, draft, insist=choice == "insist")
        elif choice:
            await _offer_draft(ctx, base, text, refusal)

    await ctx.app.push_screen(DraftDialog(ctx, base, text, refusal), chosen)


async def edit_details(ctx: AppContext, document: Document) -> None:
    fields = (
        Field("title", "Title", document.title),
        Field("type", "Type", document.type, "choice", options=DOCUMENT_TYPES),
        *([Field("file", "File", document.file)] if document.file else []),
        paths_field(document.paths),
    )

    def save(session: Session, answers: Answers) -> Outcome:
        changed: dict[str, Any] = {
            field.name: lines(answers["paths"]) if field.name == "paths" else answers[field.name]
            for field in fields
            if answers[field.name] != field.value
        }
        if not changed:
            return Outcome("Nothing changed.")
        reply = session.ask(documents.edit, document.id, **changed)
        return outcome(f"Saved {named(reply.value.title)}.", reply)

    await ask(ctx, Form(f"Edit {document.id}", fields, save))


async def compare(ctx: AppContext, document: Document) -> None:
    from waypost_tui.dialogs.revisions import RevisionsDialog

    await ctx.app.push_screen(RevisionsDialog(ctx, document))


async def link(ctx: AppContext, record: Document | Task) -> None:
    """Link a document and a task, starting from either. Choosing one that is already linked unlinks it."""
    from waypost_tui.dialogs.picker import Choice, Picker

    def offered(session: Session, text: str) -> list[Choice[tuple[Document, str]]]:
        if isinstance(record, Task):
            found = session.run(queries.page, "documents", text, _OFFERED, fresh=False).items
            others = [(one, record.id, one.title, one.type) for one in found]
        else:
            linked = session.run(supervision.named, record.tasks)
            others = [(record, one.id, one.title, "") for one in linked if fold(text) in fold(one.title)]
            for task in session.run(lists.first, "unfinished", text, _OFFERED):
                if task.id not in record.tasks:
                    others.append((record, task.id, task.title, "plan" if task.type == "epic" else task.id))
        return [
            Choice((document, task), title, "✓ linked" if task in document.tasks else aside)
            for document, task, title, aside in others
        ]

    async def find(text: str) -> list[Choice[tuple[Document, str]]]:
        return await ctx.store.read(lambda session: offered(session, text))

    async def chosen(choice: Choice[tuple[Document, str]] | None) -> None:
        if choice:
            document, task = choice.value
            edit, label = documents.edit, named(choice.label)
            if task in document.tasks:
                await ctx.write(f"Unlinked {label}.", edit, document.id, remove_tasks=[task])
            else:
                await ctx.write(f"Linked {label}.", edit, document.id, add_tasks=[task])

    other = "a document" if isinstance(record, Task) else "a task or plan"
    await ctx.app.push_screen(Picker(f"Link or unlink {other}", find), chosen)
