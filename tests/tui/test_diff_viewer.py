"""Reading a diff in the review, with real keys on real git."""

import os
import random
import sys
import threading

import pytest
from textual import events

from tests.support import commit, git, worktree
from tests.tui.driver import running
from waypost.operations import claims, handoffs
from waypost.system import git as system_git
from waypost.work import lookup
from waypost_tui import terminal
from waypost_tui.drawing.spans import Paragraph
from waypost_tui.review import painter
from waypost_tui.review.rows import Block, Place

pytestmark = pytest.mark.anyio

SMALL, LARGE = (80, 24), (200, 50)
LINES = "".join(f"value_{number} = {number}\n" for number in range(1, 101))
BEFORE = {"app/cart.py": LINES, "app/pay/card.py": "def charge(card):\n    return bank.take(card, 10)\n"}
AFTER = {
    "app/cart.py": LINES.replace("= 20\n", "= 'twenty'\n").replace("value_80 = 80\n", ""),
    "app/pay/card.py": "def charge(card):\n    return bank.take(card, twenty)\n",
    "web/uv.lock": "locked twenty\n",
}


@pytest.fixture
def submit(agent, repo, add):
    """`submit(before, *steps)` submits a commit for each step, and returns its task and worktree."""

    def build(before=BEFORE, *steps):
        commit(repo, before)
        task, tree = add("Charge"), worktree(repo, "charge")
        amber = agent("amber", tree)
        amber.run(claims.claim, task)
        for number, step in enumerate(steps or [AFTER], 1):
            commit(tree, step(tree) or {} if callable(step) else step, f"Step {number}")
        amber.run(handoffs.submit, task, done="Charged")
        return task, tree

    return build


def place(ui):
    return ui.app.screen.diff.place


def cursor_line(ui):
    return next(line for line in ui.text.split("\n") if "▶" in line.rpartition("││")[2])


async def test_the_keys_reach_changes_files_and_more_context(person, submit):
    submit()
    async with running(person, SMALL) as ui:
        await ui.type(["5", "d"])
        assert "16 unchanged lines" in ui.text
        await ui.type("}")
        assert place(ui) == Place("app/cart.py", "old", 20, 20, "value_20 = 20")
        assert " 20     -value_20 = 20" in cursor_line(ui)
        await ui.type("JJ")
        assert place(ui) == Place("app/cart.py", "new", 20, 21, "value_20 = 'twenty'\nvalue_21 = 21")
        await ui.press("y")
        assert ui.app.clipboard == "app/cart.py:20-21"
        await ui.press("escape", "+")
        assert (place(ui).line, place(ui).end) == (21, 21)
        assert "value_26" in ui.text
        await ui.type("}}")
        assert place(ui)[:3] == ("app/pay/card.py", "old", 2)
        await ui.type("{")
        assert place(ui)[:3] == ("app/cart.py", "old", 80)
        await ui.type("]]")
        assert place(ui) == Place("web/uv.lock")
        assert "generated" in cursor_line(ui)
        assert "locked" not in ui.text
        assert "bank.take" in ui.text  # the last file leaves no empty screen
        await ui.press("enter")
        assert "+locked twenty" in ui.text
        assert "3 files" not in ui.text
        await ui.press("tab")
        assert "3 files +3 -3" in ui.text
        await ui.press("k", "enter")
        assert place(ui) == Place("app/pay/card.py")
        assert "3 files" not in ui.text


async def test_a_cancelled_verdict_returns_to_the_same_line(person, submit):
    task, _ = submit()
    async with running(person, SMALL) as ui:
        await ui.press("5", "d", "}", "}")
        before = ui.text
        for verdict in "Rh":
            await ui.press(verdict)
            assert "Diff since the claim" in ui.text
            await ui.press("escape")
            assert ui.text == before
        await ui.press("R")
        await ui.type([*"Keep 80", "ctrl+s"])
        await ui.sees("Nothing needs you")
    assert person.run(lookup.task, task).status == "in_progress"


async def test_search_crosses_files_and_opens_folded_ones(person, submit):
    submit()
    async with running(person, SMALL) as ui:
        await ui.press("5", "d", "/")
        await ui.type([*"twenty", "enter"])
        for number, path in (
            (1, "app/cart.py"),
            (2, "app/pay/card.py"),
            (3, "web/uv.lock"),
            (1, "app/cart.py"),
        ):
            await ui.sees(f"“twenty” {number} of 3")
            assert place(ui).path == path
            assert "twenty" in cursor_line(ui)
            await ui.press("n")
        await ui.press("N", "/")
        before = ui.app.screen_stack[-2].diff.place
        await ui.type("bank")
        await ui.sees("“bank” 1 of 2")
        await ui.press("escape")
        assert place(ui) == before
        await ui.press("/")
        await ui.type([*"a[R", "enter"])
        await ui.sees("“a[R” no match")
        await ui.press("escape")
        assert "no match" not in ui.text
        assert place(ui) == before


async def test_viewed_marks_last_and_commits_show_one_at_a_time(person, submit):
    submit(BEFORE, AFTER, {"app/tax.py": "RATE = 2\n"})
    async with running(person, LARGE) as ui:
        await ui.press("5", "d", " ")
        assert place(ui).path == "app/tax.py"
        await ui.press("escape", "d")
        assert "1 of 4 viewed" in ui.text
        assert "✓ cart.py" in ui.text
        assert "value_20" not in ui.text
        await ui.type(">>")
        assert "Commit 2 of 2" in ui.text
        assert "1 file +1 -0" in ui.text
        await ui.press(">", " ")
        assert "Diff since the claim" in ui.text
        assert "value_20" in ui.text


async def test_two_columns_the_mouse_and_blocks(person, submit):
    submit()
    async with running(person, LARGE) as ui:
        await ui.press("5", "d", "}")
        assert "-value_20 = 20" in cursor_line(ui)
        assert "+value_20 = 'twenty'" in cursor_line(ui)
        assert place(ui).side == "new"
        await ui.press("left")
        assert place(ui).text == "value_20 = 20"
        await ui.click("'twenty'")
        assert place(ui).text == "value_20 = 'twenty'"
        y, line = next((y, line) for y, line in enumerate(ui.text.split("\n")) if "'twenty'" in line)
        for kind, down in ((events.MouseDown, 0), (events.MouseMove, 2), (events.MouseUp, 2)):
            ui.app.post_message(kind(None, line.index("'twenty'"), y + down, 0, 0, 1, False, False, False))
        await ui.settle()
        assert (place(ui).line, place(ui).end) == (20, 22)

        diff = ui.app.screen.diff
        why = Block("app/cart.py", [Paragraph((("Why words?", "plain"),))], 22, key="why")
        hidden = Block("app/cart.py", [Paragraph((("Out of sight", "plain"),))], 50)
        diff.set_blocks("test", [why, hidden])
        diff.set_badges("test", {"app/cart.py": ("✎2", "accent")})
        await ui.press("j")
        assert (place(ui).block, place(ui).line) == (why, 22)
        await ui.press("g")
        assert ui.text.index("Out of sight") < ui.text.index("value_17")
        assert ui.text.count("✎2") == 2
        await ui.click("M card.py")
        assert place(ui) == Place("app/pay/card.py")
        await ui.press("g", "+", "+")
        await ui.wheel("value_20")
        await ui.loses("value_1 ")
        assert "value_" in cursor_line(ui)


async def test_odd_files_are_named_and_their_text_stays_text(person, submit):
    def odd(tree):
        git(tree, "mv", "app/cart.py", "app/basket.py")
        (tree / "logo.png").write_bytes(b"\x89PNG\0")
        (tree / os.fsdecode(b"caf\xe9.txt")).write_bytes(b"\xff latin\n")
        (tree / "lib").mkdir()
        git(tree, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
        return {"[b]a\nb\x1b.py": "[red]x\x1b[2J\t日本語" + "語" * 70 + "end", "dos.txt": "one\r\n"}

    submit({**BEFORE, "dos.txt": "one\n"}, odd)
    async with running(person, (120, 50)) as ui:
        await ui.press("5", "d")
        said = ("[b]a␊b␛.py", "+[red]x␛[2J", "語end", "no newline at its end", "from LF to CRLF", "latin")
        said += ("Renamed from app/cart.py", "R basket.py", "A binary file was added", "submodule")
        assert [words for words in said if words not in ui.text] == []
        assert "\x1b" not in ui.text
        assert {strip.cell_length for strip in ui.strips} == {120}


async def test_the_editor_opens_at_the_line_and_its_changes_show(person, submit, tmp_path, monkeypatch):
    _, tree = submit({"a $(b) {line}.py": LINES}, {"a $(b) {line}.py": LINES.replace("value_80 = 80\n", "")})
    editor = tmp_path / "vim"
    editor.write_text(
        f"#!{sys.executable}\nimport sys\nprint('opened', sys.argv[1], file=open(sys.argv[2], 'a'))\n"
    )
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    async with running(person, SMALL) as ui:
        await ui.press("5", "d", "}", "e")
        await ui.sees("+opened +80")
        assert place(ui).line == 80
        assert "uncommitted" in ui.text
    assert (tree / "a $(b) {line}.py").read_text().endswith("opened +80\n")


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("/usr/bin/nvim -p", ["+7", "/a b"]),
        ("code --wait", ["--goto", "/a b:7"]),
        ("env TERM=xterm hx", ["/a b:7"]),
        ("pycharm.sh", ["--line", "7", "/a b"]),
        ("unheard-of", ["/a b"]),
    ],
)
def test_each_editor_gets_its_own_line_argument(command, arguments):
    assert terminal._opening(command.split(), "/a b", 7) == arguments


def test_changed_words_are_found_only_in_lines_that_are_alike():
    assert painter.changed_words("take(card, twenty one)", "take(card, 10)") == [(11, 21)]
    assert painter.changed_words("import os", "return total + tax") == []


@pytest.mark.parametrize(
    ("language", "source", "opening"),
    [
        ("py", '    of the cart.\n    """\n    return 1', '"""\n'),
        ("py", 'def total():\n    """\n    The sum', ""),
        ("py", 'QUERY = """\nSELECT', ""),
        ("ts", " * The sum.\n */\nlet a", "/*\n"),
        ("ts", "let a /* the sum */", ""),
    ],
)
def test_a_hunk_that_begins_inside_a_string_or_comment_is_coloured_as_one(language, source, opening):
    assert painter._opening(source, language) == opening


async def test_only_files_near_the_view_are_read_and_never_on_the_ui_thread(person, submit, monkeypatch):
    submit(BEFORE, {f"many/{number:02}.py": LINES * 5 for number in range(40)})
    threads, raw = set(), system_git.raw
    monkeypatch.setattr(
        system_git, "raw", lambda *a, **k: threads.add(threading.current_thread()) or raw(*a, **k)
    )
    async with running(person, SMALL) as ui:
        await ui.press("5", "d", "G")
        assert place(ui)[:3] == ("many/39.py", "new", 500)
        read = [one.body for one in ui.app.screen.diff.sections if one.body]
        assert len(read) <= 4
        assert sum(len(body.unified[0].hunk.syntax) for body in read) <= 250
        await ui.press("tab")
        await ui.sees("40 files +20,000 -0")
        await ui.press(" ", "escape", "escape", "d", "tab")
        await ui.sees("1 of 40 viewed")
    assert {thread.name for thread in threads} == {"waypost-slow-read_0", "waypost-detached"}


async def test_any_run_of_keys_and_sizes_keeps_the_cursor_in_view(person, submit):
    submit(BEFORE, AFTER, {"long.txt": "word " * 900 + "\nshort\n", "empty": ""})
    chance = random.Random(1)
    keys = [*"jjkkJJKgG[]{}+-|w<> FnN", "enter", "pagedown", "pageup", "left", "right"]
    async with running(person, SMALL) as ui:
        await ui.press("5", "d")
        for size in ((200, 50), (40, 10), (80, 24)) * 2:
            await ui.pilot.resize_terminal(*size)
            for _ in range(5):
                await ui.type(chance.choices(keys, k=8))
                assert "▶" in "".join(ui.app.screen.diff.render_line(y).text for y in range(size[1] - 3))
