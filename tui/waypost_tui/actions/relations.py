"""Changes the labels, parents and dependencies of one task or of several, all or none."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from waypost.errors import BadInput
from waypost.operations import links, queries, tasks
from waypost.records import Link, Relation, Task
from waypost.session import Session
from waypost.util.text import counted, one_line
from waypost_tui.actions.asking import ask
from waypost_tui.context import AppContext, Then
from waypost_tui.forms import (
    Answers,
    Field,
    Form,
    Outcome,
    Picked,
    commas,
    named,
    outcome,
    titles_in_refusals,
)

if TYPE_CHECKING:
    from waypost_tui.dialogs.relations import Offer

# What is said once a link is made, and once it is removed.
_DONE: dict[Relation, tuple[str, str]] = {
    "parent": ("Moved {own} under {other}.", "Took {own} out of {other}."),
    "blocked-by": ("Made {own} wait on {other}.", "Stopped {own} waiting on {other}."),
    "blocks": ("Made {other} wait on {own}.", "Stopped {other} waiting on {own}."),
}


async def label(ctx: AppContext, *chosen: Task, then: Then = None) -> None:
    """Ask which labels to add and which to remove. The rest stay as each task has them."""
    ids = [task.id for task in chosen]
    have = Counter(one for task in chosen for one in task.labels)
    known = [one for one in await ctx.store.run(tasks.labels_in_use) if have[one] < len(ids)]

    def save(session: Session, answers: Answers) -> Outcome:
        added, removed = commas(answers["add"]), commas(answers["remove"])
        before = [set(session.run(queries.task, one).labels) for one in ids]
        if missing := [one for one in removed if not any(one in labels for labels in before)]:
            raise BadInput(f"There is no label {named(missing[0])} here to remove.")
        if not removed and all(labels.issuperset(added) for labels in before):
            return Outcome("Nothing changed.")
        reply = session.ask(tasks.update_all, ids, add_labels=added, remove_labels=removed)
        return outcome(f"Changed the labels of {_called(chosen)}.", reply)

    def hint(options: Sequence[str]) -> str:
        return "Separated by commas" + "; ↓ picks one" * bool(options)

    fields = [Field("add", "Add", hint=hint(known), options=known)]
    fields.append(Field("remove", "Remove", hint=hint([*have]), options=[*have]))
    now = (one + f" ({count} of {len(ids)})" * (count < len(ids)) for one, count in have.most_common())
    context = one_line(f"Now: {', '.join(now) or 'no labels'}", 200)
    await ask(ctx, Form("Labels", fields, save, _subject(chosen), context=context), then)


async def relate(ctx: AppContext, *chosen: Task, relation: Relation = "parent", then: Then = None) -> None:
    """Ask for one link to make or to remove."""
    from waypost_tui.dialogs.relations import TABS, Offer, RelationsDialog

    ids = [task.id for task in chosen]
    counts = await ctx.store.read(
        lambda session: Counter(
            (link.relation, link.id, _title(link)) for one in ids for link in session.run(links.of, one)
        )
    )
    linked = {
        tab: [Offer(id, title, count) for (its, id, title), count in counts.items() if its == tab]
        for tab in TABS
    }

    def save(session: Session, relation: Relation, offer: "Offer") -> Outcome:
        removes = offer.linked == len(ids)
        deps = "remove_deps" if removes else "add_deps"
        with titles_in_refusals(session):
            if relation == "parent":
                reply = session.ask(tasks.update_all, ids, parent="" if removes else offer.id)
            else:
                waiting, awaited = (ids, [offer.id]) if relation == "blocked-by" else ([offer.id], ids)
                reply = session.ask(tasks.update_all, waiting, dep_type="blocks", **{deps: awaited})
        return outcome(_DONE[relation][removes].format(own=_called(chosen), other=named(offer.title)), reply)

    dialog = RelationsDialog(ctx.store, _subject(chosen), ids, linked, relation, save)
    await ctx.app.push_screen(dialog, lambda done: ctx.report(done, then))


async def depend(ctx: AppContext, *chosen: Task, then: Then = None) -> None:
    await relate(ctx, *chosen, relation="blocked-by", then=then)


def link_fields(ctx: AppContext, own: Sequence[str], present: Sequence[Link]) -> tuple[Field, Field]:
    """A form's fields for the parent and the blockers of the task `own`, if it exists yet."""

    def field(name: str, relation: Relation, label: str) -> Field:
        async def pick(picked: Picked, done: Callable[[Picked], None]) -> None:
            await _pick(ctx, label, own, picked, done, is_parent=relation == "parent")

        picked = {link.id: _title(link) for link in present if link.relation == relation}
        hint = "Type or press enter to find it by title"
        return Field(name, label, "\n".join(picked), "tasks", hint, [*picked.values()], pick=pick)

    return field("parent", "parent", "Part of"), field("deps", "blocked-by", "Waits on")


async def _pick(
    ctx: AppContext,
    title: str,
    own: Sequence[str],
    picked: Picked,
    done: Callable[[Picked], None],
    *,
    is_parent: bool,
) -> None:
    from waypost_tui.dialogs.picker import Choice, Picker
    from waypost_tui.dialogs.relations import Offer, offers

    linked = [Offer(id, its, 1) for id, its in picked.items()]

    async def find(text: str) -> list[Choice[str]]:
        found = await ctx.store.read(
            lambda session: offers(session, text, linked, own, epics_first=is_parent)
        )
        return [
            Choice(
                one.id, one.title, "✓ enter removes it" if one.linked else "plan" if one.is_epic else one.id
            )
            for one in found
        ]

    def chosen(choice: Choice[str] | None) -> None:
        if choice and choice.value in picked:
            done({id: its for id, its in picked.items() if id != choice.value})
        elif choice:
            done({**({} if is_parent else picked), choice.value: choice.label})

    await ctx.app.push_screen(Picker(title, find), chosen)


def _title(link: Link) -> str:
    return link.title or f"{link.id} (not in this store)"


def _called(chosen: Sequence[Task]) -> str:
    return named(chosen[0].title) if len(chosen) == 1 else counted(len(chosen), "task")


def _subject(chosen: Sequence[Task]) -> str:
    if len(chosen) == 1:
        return chosen[0].title
    return f"{_called(chosen)}: {', '.join(named(task.title) for task in chosen[:10])}"
