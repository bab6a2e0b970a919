"""Keys that the person has remapped, and the list of them all."""

import pytest

from tests.tui.driver import running
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.operations import status
from waypost.work import lookup
from waypost_tui import keymap
from waypost_tui.actions.catalogue import ACTIONS
from waypost_tui.key_reference import every_key

pytestmark = pytest.mark.anyio


@pytest.fixture
def keys_file(home):
    (home / ".config/waypost").mkdir(parents=True)
    return home / ".config/waypost/keys.toml"


async def test_remapped_keys_work_and_show(person, add, keys_file):
    task = add("Ship: now")
    own = 'task.claim = "r"\r\ntask.release = "c"\r\napp.palette = ":"\r\nscreen.inbox = "f2"\r\n'
    keys_file.write_text(own, encoding="utf-16")
    async with running(person) as ui:
        assert " r claim " in ui.text and "f2 Inbox" in ui.text
        await ui.press("/", "p", "colon")
        assert not ui.in_dialog
        await ui.press("escape", "r")
        assert person.run(lookup.task, task).claim
        await ui.press("2", "c")
        assert not person.run(lookup.task, task).claim
        await ui.press("1", "?")
        assert "r  Claim, or take over" in ui.text
        await ui.press("escape", "colon")
        await ui.sees("Find an action")


async def test_tips_and_pane_numbers_name_the_persons_own_keys(person, keys_file):
    keys_file.write_text('record.new = "f3"\nboard.claims = "f2"\nboard.back = "f4"')
    async with running(person) as ui:
        await ui.sees("No tasks yet. f3 makes one")
        assert "f2 Claims 0" in ui.text
        await ui.press("/", "z", "enter")
        await ui.sees("No match. f4 clears the filter.")


async def test_a_clash_is_shown_and_the_defaults_stay(person, add, keys_file):
    task = add("Ship")
    keys_file.write_text('task.claim = "j"')
    async with running(person) as ui:
        await ui.sees("Using the default keys")
        await ui.press("c")
        assert person.run(lookup.task, task).claim


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('task.claim = "j"', "task.claim and move.down would both be on j"),
        ('task.clam = "w"', "Did you mean task.claim"),
        ('form.save = "f2"', "not an action that can be remapped"),
        ('task.claim = "banana"', "is not a key"),
        ("task.claim = []", "is not a key"),
        ('task.claim = "ctrl+c"', "reserved"),
        ("task.claim = w", "line 1"),
    ],
)
def test_a_bad_entry_is_named(keys_file, line, complaint):
    keys_file.write_text(line + "\n")
    with pytest.raises(BadInput, match=complaint):
        keymap.load()


def test_the_defaults_are_all_listed_and_can_be_written_out(keys_file):
    own = {key.id: key.keys for key in every_key() if key.remappable}
    assert {action.id for action in ACTIONS.values() if action.key} <= set(own)
    keys_file.write_text("\n".join(f"{id} = {list(keys)}" for id, keys in own.items()))
    assert keymap.load().by_id == {id: ",".join(keys) for id, keys in own.items()}


async def test_a_refusal_names_the_key_that_is_really_bound(person, add, keys_file):
    person.run(status.close, [add("Ship")])
    keys_file.write_text('record.end = "f5"\napp.palette = "f6"')
    async with running(person, (200, 36)) as ui:
        await ui.press("[", "r")
        await ui.until(lambda: ui.app._notifications)
        (toast,) = ui.app._notifications
        assert "press f5" in toast.message and "`" not in toast.message
    for hint, way in (
        (Hint("change it", supersedes="d-1"), "select it and press e"),
        (Hint("close it anyway", force=True), "select it and press f5"),
        (Hint("make one", "doc add"), "press f6 and choose “New document”"),
        (Hint("mend it", "doctor"), "run `waypost doctor` in a terminal"),
        (Hint("ask for a review", "submit"), None),
    ):
        assert person.wording(hint) == way
