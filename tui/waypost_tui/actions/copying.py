"""Copying to the clipboard. A terminal never confirms it, so the id is shown as well."""

import asyncio

from waypost.records import Stored
from waypost.util.text import printable
from waypost_tui.desk import Desk
from waypost_tui.drawing.details import describe, kind_of
from waypost_tui.live.sources import DocumentDetail, read_detail
from waypost_tui.terminal.clipboard import copy_locally


async def copy_id(desk: Desk, record: Stored) -> None:
    await copy_text(desk, printable(record.id), f"Copied {record.id}")


async def copy_record(desk: Desk, record: Stored) -> None:
    found = await desk.link.read(lambda session: session.run(read_detail, record.id, kind_of(record)))
    if isinstance(found, DocumentDetail) and not found.problem:
        await copy_text(desk, printable(found.text), f"Copied the text of {record.id}")
        return
    lines = ("".join(text for text, _ in part.lead + part.body) for part in describe(found, desk.now()))
    await copy_text(desk, "\n".join([printable(record.id), *lines]), f"Copied all of {record.id}")


async def copy_text(desk: Desk, text: str, report: str) -> None:
    desk.app.copy_to_clipboard(text)
    desk.say(report)
    if not desk.app.is_headless:
        await asyncio.to_thread(copy_locally, text)
