"""Opens the form or the confirmation that comes before a write. Both are imported on first use."""

from collections.abc import Sequence
from functools import partial

from waypost_tui.context import AppContext, Change, Then
from waypost_tui.forms import Form


async def ask(ctx: AppContext, form: Form, then: Then = None) -> None:
    from waypost_tui.dialogs.form import FormDialog

    await ctx.app.push_screen(FormDialog(form, ctx.store), partial(ctx.report, then=then))


async def ask_first(
    ctx: AppContext,
    title: str,
    subject: str,
    consequence: str,
    verb: str,
    change: Change,
    items: Sequence[str] = (),
    then: Then = None,
    otherwise: str = "cancel",
) -> None:
    from waypost_tui.dialogs.prompts import Confirm

    async def answered(agreed: bool | None) -> None:
        if agreed:
            await ctx.do(change, then)

    await ctx.app.push_screen(Confirm(title, subject, consequence, verb, items, otherwise), answered)
