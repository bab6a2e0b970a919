"""Merges two records that say the same, and dismisses findings."""

import asyncio
from collections.abc import Callable, Sequence

from waypost.operations import queries, tending
from waypost.records import Knowledge, Stored
from waypost.session import Session
from waypost.util.text import counted
from waypost_tui.context import AppContext
from waypost_tui.drawing.details import kind_of
from waypost_tui.drawing.rows import headline
from waypost_tui.forms import Outcome, named, outcome


async def merge(ctx: AppContext, record: Knowledge) -> None:
    from waypost_tui.dialogs.prompts import Keep

    findings = await ctx.store.run(tending.findings_on, record.id, kind_of(record))
    found = next((one for one in findings if one.other), None)
    if not (found and found.other):
        ctx.say("No other record is known to be like this one.", "warning")
        return
    other = await ctx.store.run(queries.record, found.other, found.other_kind)
    pair: tuple[Stored, Stored] = (other, record) if found.is_later else (record, other)

    async def keep(index: int | None) -> None:
        if index is not None:
            kept, ended = pair[index], pair[1 - index]
            done = f"Merged {named(headline(ended))} into {named(headline(kept))}."
            await ctx.write(done, tending.merge, ended.id, kept.id, kind=kind_of(ended))

    sides = [
        (f"The {order} {kind_of(one)}, by {one.author}", headline(one))
        for order, one in zip(("earlier", "later"), pair, strict=True)
    ]
    await ctx.app.push_screen(Keep(sides), keep)


async def dismiss(ctx: AppContext, record: Knowledge) -> None:
    done = f"Dismissed the findings on {named(headline(record))}."
    await ctx.write(done, tending.dismiss, [record.id], kind=kind_of(record))


async def dismiss_marked(ctx: AppContext, ids: Sequence[str], unmark: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()

    def write(session: Session) -> Outcome:
        reply = session.ask(tending.dismiss, ids)
        loop.call_soon_threadsafe(unmark)
        return outcome(f"Dismissed the findings on {counted(len(ids), 'record')}.", reply)

    await ctx.do(write)
