"""Labels, parents, dependencies, new plans and the palette's synonyms, by real keys."""

import shlex
from functools import partial

import pytest
from textual.command import Hit

from tests.tui.driver import running
from waypost.operations import plans, queries
from waypost_tui.actions.catalogue import ACTIONS
from waypost_tui.key_reference import every_key
from waypost_tui.screens.commands import SYNONYMS

pytestmark = pytest.mark.anyio


async def test_marked_tasks_are_labelled_and_moved_with_one_undo_each(person, add):
    ids = [add("First", labels=["old", "kept"]), add("Second")]
    epic = add("Checkout", type="epic")

    def state():
        return [(set(one.labels), one.parent) for one in (person.run(queries.task, id) for id in ids)]

    async with running(person, (80, 24)) as ui:
        await ui.press("space", "space", "l")
        await ui.sees("old (1 of 2)")
        await ui.type([*"web", "tab", *"ol", "enter"])
        await ui.sees("There is no label “ol” here")
        await ui.type(["d", "enter"])
        assert state() == [({"kept", "web"}, None), ({"web"}, None)]
        assert not ui.board.pane.marked
        await ui.type(["g", "space", "space", "U", *"check", "enter"])
        await ui.sees("Moved 2 tasks under “Checkout”")
        assert [parent for _, parent in state()] == [epic, epic]
        await ui.type("uu")
        assert state() == [({"old", "kept"}, None), (set(), None)]


async def test_a_loop_is_refused_by_title_and_links_go_one_at_a_time(person, add):
    base = add("Base")
    middle, other = add("Middle", deps=[base]), add("Other", deps=[base])
    top = add("Top [b]", deps=[middle])
    async with running(person) as ui:
        await ui.sees("└ ○ Top [b]")
        assert top in ui.board.detail.links
        await ui.type(["U", "tab", *"top", "enter"])
        await ui.sees("That would make a loop: “Base” waits on “Top [b]”, which waits on")
        await ui.press("tab", "ctrl+u")
        await ui.type("other")
        await ui.sees("enter remove")
        await ui.press("enter")
    assert [person.run(queries.task, one).blocked_by for one in (base, middle, other)] == [(), (base,), ()]


async def test_the_forms_pick_by_title(person, add):
    epic, schema, keys = add("Checkout", type="epic"), add("Schema"), add("Keys")
    async with running(person) as ui:
        await ui.type(["n", *"Pay", "shift+tab", "enter", *"sche", "enter"])
        await ui.type(["enter", *"keys", "enter"])
        await ui.press("shift+tab")
        await ui.type("checkout")
        assert ui.app.screen.words.value == "checkout"
        await ui.press("enter", "ctrl+s")
        (task,) = person.run(queries.page, "blocked").items
        assert (task.title, task.parent, set(task.blocked_by)) == ("Pay", epic, {schema, keys})
        await ui.type(["]", "e", *["shift+tab"] * 3, "enter", *"sche", "enter"])
        await ui.press("shift+tab", "enter", "enter", "ctrl+s")
        task = person.run(queries.task, task.id)
        assert (task.parent, task.blocked_by) == (None, (keys,))


async def test_a_refused_plan_keeps_its_draft_and_says_where(person, monkeypatch):
    def editor(script):
        monkeypatch.setenv("EDITOR", f"sh -c {shlex.quote(script)}")

    async with running(person, (80, 24)) as ui:
        editor("true")
        await ui.press("6", "n")
        await ui.sees("No plan was made")
        editor('printf "\\n## Step 3: Ship\\nAfter: 9\\n" >> "$0"')
        await ui.press("n")
        await ui.sees("18 ▏After: 9")
        await ui.press("escape")
        assert person.run(plans.listed).total == 0
        editor('sed "s/After: 9/After: 1/" "$0" > "$0.new"; mv "$0.new" "$0"')
        await ui.press("n")
        await ui.sees("Steps 3")
    (plan,) = person.run(plans.listed).items
    first, second, third = person.run(plans.show, plan.id).steps
    assert (third.title, third.after) == ("Ship", (first.id,))
    assert person.run(queries.task, second.id).description == ""
    assert not list((person.folder / "drafts").iterdir())


async def test_the_palette_puts_what_a_synonym_means_first(person, add):
    add("Ship")
    meant = {"depend": "Wait on", "parent": "Set the parent", "delete": "Close", "assign": "Hand off"}
    meant |= {
        "comment": "Add a note",
        "rename": "Edit a record",
        "tag": "Add or remove labels",
        "done": "Close",
    }
    async with running(person) as ui:
        await ui.press("ctrl+p")
        listed, typed = (ui.app.screen.query_one(kind) for kind in ("CommandList", "CommandInput"))

        def leads(word):
            hit = listed.options[0].hit if listed.options else None
            return typed.value == word and isinstance(hit, Hit) and hit.text.startswith(meant[word])

        for word in meant:
            ui.send(*word)
            await ui.until(partial(leads, word))
            ui.send("ctrl+u")
            await ui.until(lambda: not typed.value)


def test_every_synonym_belongs_to_an_action():
    assert set(SYNONYMS) <= {*ACTIONS, *(key.id for key in every_key())}
