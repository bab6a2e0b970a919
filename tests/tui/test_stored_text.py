"""Whatever is stored shows as text: never as markup, never as an order to the terminal."""

import pytest
from rich.console import Console

from tests.tui.driver import running
from waypost.operations import claims, handoffs, knowledge, messages, status
from waypost.work import lookup
from waypost_tui.drawing.markdown import markdown
from waypost_tui.drawing.palette import Palette, wrapped

pytestmark = pytest.mark.anyio

SHORT = "[/dim] list [b + \x1b[31m\x9b 🎉"
LONG = f"{SHORT} {'w' * 300}"
SHOWN = "[/dim] list [b + ␛[31m"


@pytest.fixture
def task(person, agent, add):
    fields = {"description": LONG, "labels": [SHORT], "acceptance": [LONG], "prompt": LONG, "paths": [LONG]}
    task, other = add(LONG, **fields), add(LONG, **fields)
    person.run(status.block, add(LONG, deps=[task]), reason=LONG)
    odd = agent(SHORT)
    odd.run(handoffs.hand_off, task, done=LONG, next=LONG, tried=LONG, unsure=LONG)
    odd.run(claims.claim, other)
    odd.run(messages.note, task, LONG)
    odd.run(knowledge.decide, LONG, why=LONG, rejected=[f"{LONG}: {LONG}"], task=task)
    odd.run(knowledge.add_invariant, LONG)
    odd.run(knowledge.remember, LONG, key=SHORT)
    return task


def assert_is_text(ui, shown, where):
    assert SHOWN in shown, where
    assert not {"\x1b", "\x9b"} & set(ui.text), where


async def test_every_pane_and_detail(person, task):
    async with running(person, (160, 90), notice=SHORT) as ui:
        for key in ("g", "]", "]", "2", "3", "4", "j"):
            await ui.press(key)
            for widget in (ui.board.pane, ui.board.detail):
                assert_is_text(ui, "".join(widget.render_line(y).text for y in range(4)), key)
        await ui.press("/")
        await ui.type("[/dim] [b")
        await ui.sees("/[/dim] [b · 2 matches")


async def test_every_dialog_and_toast(person, task):
    async with running(person) as ui:
        for keys in ("e", "h down", "b", "x", "2 c", "3 e", "x", "t", "4 e", "j e"):
            await ui.press(*keys.split())
            frame = ui.app.screen.query_one(".frame").region
            assert_is_text(ui, "".join(ui.text.split("\n")[frame.y : frame.bottom]), keys)
            await ui.press("escape")
            if ui.in_dialog:
                await ui.press("escape")
        await ui.press("1", "c")
        await ui.sees(f"Claimed “{SHOWN}")


async def test_editing_one_field_leaves_the_others_byte_for_byte(person, task):
    before = person.run(lookup.task, task)
    async with running(person) as ui:
        await ui.press("e", "tab", "tab", "b", "enter")
    after = person.run(lookup.task, task)
    assert after.type == "bug"
    assert (after.title, after.description, after.labels) == (before.title, LONG, before.labels)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("## A **bold** head", ["A bold head"]),
        ("- one\n2. two\n- [x] done", ["• one", "2. two", "✓ done"]),
        ("```\n# **kept**\n```", ["▏ # **kept**"]),
        ("[docs](https://example.com)", ["docs (https://example.com)"]),
        ("src/*.py and 2 * 3 * 4 and a_b_c", ["src/*.py and 2 * 3 * 4 and a_b_c"]),
        ("__init__.py <b>&#27;</b>\nC:\\.cache", ["__init__.py <b>&#27;</b>", "C:\\.cache"]),
        ("- a\n  - b\n\n> c", ["• a", "  • b", "", "│ c"]),
        ("|a|\n|-|\n|x|extra|", ["|a|", "|-|", "|x|extra|"]),
        (">" * 50 + " deep", [">" * 50 + " deep"]),
    ],
)
def test_markdown(source, shown):
    assert ["".join(text for text, _ in part.lead + part.body) for part in markdown(source)] == shown


@pytest.mark.parametrize(
    ("width", "shown"),
    [
        (22, ["Host    Port of call", "──────  ────────────", "claude  80"]),
        (19, ["• Host: claude", "  Port of call: 80"]),
    ],
)
def test_a_table_is_columns_where_it_fits_and_a_list_where_it_does_not(width, shown):
    colours = ("foreground", "background", "primary", "success", "warning", "error")
    palette = Palette(dict.fromkeys(colours, "red"), Console())
    parts = markdown("| Host | Port of call |\n|--|--|\n| `claude` | 80 |")
    assert [line.text for part in parts for line in wrapped(palette, part, width)] == shown
