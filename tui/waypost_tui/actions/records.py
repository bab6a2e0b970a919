"""Copies or redacts a record of any kind."""

import asyncio
from dataclasses import replace

from waypost.operations import redacting
from waypost.records import Stored
from waypost.render.supervising import cleaned_trails
from waypost.results import DocumentDetail, TaskDetail
from waypost.session import Session
from waypost.util.text import printable
from waypost_tui.actions.asking import ask_first
from waypost_tui.context import AppContext
from waypost_tui.drawing.details import describe, kind_of
from waypost_tui.drawing.rows import headline
from waypost_tui.forms import Outcome
from waypost_tui.live.sources import read_detail
from waypost_tui.terminal import copy_locally


async def copy_id(ctx: AppContext, record: Stored) -> None:
    await copy_text(ctx, printable(record.id), f"Copied {record.id}")


async def copy_record(ctx: AppContext, record: Stored) -> None:
    found = await ctx.store.read(lambda session: read_detail(session, record.id, kind_of(record)))
    if isinstance(found, DocumentDetail) and not found.problem:
        await copy_text(ctx, printable(found.text), f"Copied the text of {record.id}")
        return
    if isinstance(found, TaskDetail):  # a copy travels, and the trail stays here
        found = replace(found, trails=(), doing=None)
    lines = ("".join(text for text, _ in part.lead + part.body) for part in describe(found, ctx.now()))
    await copy_text(ctx, "\n".join([printable(record.id), *lines]), f"Copied all of {record.id}")


async def copy_text(ctx: AppContext, text: str, report: str) -> None:
    ctx.app.copy_to_clipboard(text)
    ctx.say(report)
    if not ctx.app.is_headless:
        await asyncio.to_thread(copy_locally, text)


_CONSEQUENCE = (
    "This blanks its text in all its history, here and in every clone that syncs. It cannot be undone."
)


async def redact(ctx: AppContext, record: Stored) -> None:
    def write(session: Session) -> Outcome:
        done = session.run(redacting.redact, record.id)
        also, left = cleaned_trails(done.trails_cleaned), " ".join(done.not_cleaned)
        return Outcome(f"Redacted {done.id}.{also} This cannot clean: {left}", warns=True)

    await ask_first(ctx, f"Redact {record.id}", headline(record), _CONSEQUENCE, "redact", write)
