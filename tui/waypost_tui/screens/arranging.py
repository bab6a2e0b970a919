"""Sorts and groups a pane of tasks, and saves, recalls and deletes views."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from waypost.operations import lists
from waypost.operations.lists import Order, View
from waypost.session import Session
from waypost.util.text import fold
from waypost_tui.actions.asking import ask
from waypost_tui.context import AppContext
from waypost_tui.dialogs.picker import Choice, Picker
from waypost_tui.forms import Answers, Field, Form, Outcome, named
from waypost_tui.live.sources import SORT_NAMES, describe
from waypost_tui.panes.board_pane import BoardPane

Step = Callable[[], Awaitable[Any]]
Recall = Callable[[View], Awaitable[None]]
_FIRST = {"rank": "the usual order", "created": "newest first", "updated": "latest first"}


async def offer(ctx: AppContext, pane: BoardPane, views: Sequence[View], recall: Recall) -> None:
    """Offer the saved views, and every way to arrange the pane."""
    await _pick(ctx, "Sort, group and views", [*_choices(ctx, pane, views, recall)])


def _choices(
    ctx: AppContext, pane: BoardPane, views: Sequence[View], recall: Recall
) -> Iterator[Choice[Step]]:
    order = pane.order

    def arranged(label: str, aside: str = "", **changes: Any) -> Choice[Step]:
        new = replace(order, **changes)
        return Choice(partial(pane.reorder, new), label, "✓" if new == order else aside)

    for view in views:
        yield Choice(partial(recall, view), f"View: {view.name}", _summary(view))
    for sort in lists.SORTS:
        yield arranged(
            f"Sort by {SORT_NAMES.get(sort, sort)}", _FIRST.get(sort, ""), sort=sort, reverse=False
        )
    yield arranged("Reverse the order", reverse=not order.reverse)
    for group in lists.GROUPS:
        yield arranged(f"Group by {group}", group=group)
    if order.group:
        yield arranged("Ungroup", group=None)
    if order != Order():
        yield Choice(partial(pane.reorder, Order()), "Reset the order and groups")
    yield Choice(partial(save, ctx, pane), "Save this view")
    if views:
        yield Choice(partial(delete, ctx, views), "Delete a view")


async def save(ctx: AppContext, pane: BoardPane) -> None:
    """Ask for a name, and keep the pane's tab, filter and order under it."""
    view = View(name="", listing=pane.listing.name, filter=pane.filter, order=pane.order)

    def write(session: Session, answers: Answers) -> Outcome:
        replaced = session.run(lists.save_view, replace(view, name=answers["name"]))
        return Outcome(f"{'Replaced' if replaced else 'Saved'} the view {named(answers['name'])}.")

    name = Field("name", "Name", hint="A view that has this name is replaced", needed=True)
    await ask(ctx, Form("Save this view", [name], write, subject=_summary(view)))


async def delete(ctx: AppContext, views: Sequence[View]) -> None:
    """Ask which view to delete."""

    def write(view: View, session: Session) -> Outcome:
        session.run(lists.delete_view, view.name)
        return Outcome(f"Deleted the view {named(view.name)}: {_summary(view)}.")

    choices: list[Choice[Step]] = [
        Choice(partial(ctx.do, partial(write, one)), one.name, _summary(one)) for one in views
    ]
    await _pick(ctx, "Delete a view", choices)


def _summary(view: View) -> str:
    return " · ".join(filter(None, (view.listing.title(), view.filter, describe(view.order))))


async def _pick(ctx: AppContext, title: str, choices: Sequence[Choice[Step]]) -> None:
    async def find(text: str) -> list[Choice[Step]]:
        return [one for one in choices if all(word in fold(one.label) for word in fold(text).split())]

    async def chosen(choice: Choice[Step] | None) -> None:
        if choice:
            await choice.value()

    await ctx.app.push_screen(Picker(title, find), chosen)
