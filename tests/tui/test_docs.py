"""The Docs screen, and documents wherever else a record appears."""

import random
import shlex
import sys
from pathlib import Path

import pytest

from tests.support import commit
from tests.tui.driver import running
from waypost.knowledge import documents
from waypost.operations import documents as documents_operations
from waypost.util.diffs import aligned
from waypost.views import listing
from waypost_tui.drawing import documents as drawing
from waypost_tui.drawing.markdown import markdown
from waypost_tui.drawing.parts import split_markdown

pytestmark = pytest.mark.anyio


@pytest.fixture
def editor(monkeypatch):
    """`editor(script)` sets a shell script as the editor; the file is its $0."""
    return lambda script: monkeypatch.setenv("EDITOR", f"sh -c {shlex.quote(script)}")


def line_with(ui, words):
    return next(line for line in ui.text.split("\n") if words in line)


async def test_a_document_is_made_linked_edited_compared_and_withdrawn(person, add, editor):
    plan = add("Migration", type="epic")
    add("Backfill", parent=plan)
    async with running(person) as ui:
        await ui.press("7")
        assert "No documents yet. n writes" in ui.text
        await ui.press("n")
        await ui.type([*"Roles", "tab", "tab", *"One role each", "ctrl+s"])
        await ui.sees("revision 1")
        await ui.press("L")
        await ui.type([*"migr", "enter"])
        editor("true")
        await ui.press("e")
        await ui.sees("Nothing changed")
        editor('echo "One policy each" > "$0"')
        await ui.press("e", "d")
        assert "+ One policy each" in line_with(ui, "- One role each")
        await ui.pilot.resize_terminal(80, 24)
        await ui.until(lambda: "- One role each" in ui.text and "+" not in line_with(ui, "- One role each"))
        assert "+ One policy each" in ui.text
        await ui.press("[")
        assert "+ One role each" in ui.text

        await ui.press("escape", "1", "enter")
        assert "spec · inherited" in line_with(ui, "Roles  ")
        await ui.press("f")
        await ui.type([*"roles", "enter"])
        await ui.sees("One policy each")
        (made,) = person.run(listing.page, "documents").items
        assert (made.tasks, made.revision) == ((plan,), 2)
        await ui.press("x", "enter")
    assert person.run(documents.document, made.id).status == "withdrawn"


async def test_a_refused_edit_keeps_its_draft_in_view(person, editor):
    spec = person.run(documents_operations.add, "Roles", text="First").id
    theirs = (
        f"{shlex.quote(str(Path(sys.executable).with_name('waypost')))} doc edit {spec} Theirs > /dev/null"
    )
    async with running(person) as ui:
        editor(f'{theirs}; echo Mine > "$0"')
        await ui.press("7", "e")
        await ui.sees("Not saved")
        (draft,) = (person.folder / "drafts").iterdir()
        assert (draft.read_text(), person.run(documents.read, spec).text) == ("Mine\n", "Theirs")
        await ui.press("d")
        assert "+ Mine" in line_with(ui, "- Theirs")
        editor('echo Theirs >> "$0"')
        await ui.press("escape", "e")
        assert person.run(documents.read, spec).text == "Mine\nTheirs"

        editor(': > "$0"')
        await ui.press("e", "ctrl+c", "d", "ctrl+c")
        assert ui.app.return_code is None
        await ui.press("escape", "escape")
        assert "The document is empty" in ui.text
        assert "Press esc again" in ui.text
        await ui.press("escape")
        assert ui.app.screen.tab_title == "Docs"


async def test_a_pointer_shows_and_edits_its_file(person, repo, editor):
    commit(repo, {"api.yaml": "paths: [b]\x1b\n"}, "Add the contract")
    person.run(documents_operations.add, "API", file="api.yaml", type="contract")
    async with running(person) as ui:
        await ui.press("7")
        assert "▏ paths: [b]" in ui.text
        assert "\x1b" not in ui.text
        editor('echo "version: 2" >> "$0"')
        await ui.press("e")
        assert "version: 2" in ui.text
        assert (repo / "api.yaml").read_text().endswith("version: 2\n")
        await ui.press("d")
        assert "Not committed" in line_with(ui, "Revision 1")
        assert "+ version: 2" in ui.text
        (repo / "api.yaml").rename(repo / "api.yaml2")
        await ui.press("escape", "e")
        await ui.sees("api.yaml is not in this checkout")
        await ui.press("E")
        await ui.type(["tab", "tab", "2", "enter"])
        await ui.sees("File      api.yaml2")


async def test_an_agents_document_arrives_live_and_is_found_everywhere(person, agent):
    person.run(documents_operations.add, "Glossary", text="Words")
    async with running(person) as ui:
        await ui.press("7")
        spec = agent("amber").run(documents_operations.add, "Policies", text="Deny by default").id
        await ui.sees("Policies")
        await ui.type(["/", *"deny", "enter"])
        assert "Glossary" not in ui.text
        for route in (["8", "enter"], ["1", "s", *"deny", "enter"], ["5"]):
            await ui.press(*route)
            await ui.sees("unreviewed · revision 1")
            assert "Deny by default" in ui.text
        await ui.press("a")
        await ui.sees("Nothing needs you")
    assert person.run(documents.document, spec).reviewed


async def test_only_the_visible_parts_of_a_megabyte_are_laid_out(person, monkeypatch):
    drawn, draw = [], drawing._draw
    monkeypatch.setattr(drawing, "_draw", lambda *arguments: drawn.append(1) or draw(*arguments))
    text = "\n\n".join(f"**Rule {number}.** " + "Words that wrap. " * 10 for number in range(5_000))
    person.run(documents_operations.add, "Huge", text=text + "\n\nThe end")
    async with running(person, (80, 24)) as ui:
        await ui.press("7", "enter")
        assert "Rule 0. Words" in ui.text
        await ui.press("G")
        assert "The end" in ui.text
        await ui.pilot.resize_terminal(70, 24)
        await ui.settle()
        for _ in range(8):
            top = ui.text.split("\n")[2][:60]
            await ui.press("pageup")
            assert ui.text.split("\n")[-4][:60] == top
    assert 0 < len(drawn) < 15


@pytest.mark.parametrize(
    ("language", "source", "coloured"),
    [
        ("python", "def f():\n\n  return 'a'", {"def": "accent", "return": "accent"}),
        ("dot", "digraph g { a -> b }", {"digraph": "accent"}),
        ("mermaid", "graph TD\nA --> B %% why", {"graph": "accent", "-->": "warning", "%% why": "muted"}),
        ("plantuml", "@startuml\nA -> B", {"@startuml": "accent", "->": "warning"}),
        ("no-such", "def f", {"def f": "plain"}),
    ],
)
def test_fenced_source_is_highlighted_and_unaltered(language, source, coloured):
    lines = markdown(f"```{language}\n{source}\n```")
    assert ["".join(text for text, _ in line.body) for line in lines] == source.split("\n")
    assert coloured.items() <= {span for line in lines for span in line.body}


def test_a_fence_that_is_cut_in_two_stays_code():
    code = [f"# line {number}" if number % 7 else "" for number in range(1, 1500)]
    pieces = list(split_markdown("\n".join(["```sh", *code, "```", "After"])))
    *shown, last = (line for piece in pieces for line in markdown(piece))
    assert len(pieces) > 1
    assert ["".join(text for text, _ in line.body) for line in shown if line.lead] == code
    assert not last.lead


@pytest.mark.parametrize("kinds", [300, 100_000])
def test_a_comparison_loses_no_line_and_marks_few(kinds):
    dice = random.Random(kinds)
    old = [str(dice.randrange(kinds)) for _ in range(2_000)]
    new = list(old)
    for _ in range(20):
        at = dice.randrange(len(new))
        new[at : at + dice.randrange(3)] = ["added"] * dice.randrange(3)
    pairs = list(aligned(old, new))
    assert [[line for line in side if line is not None] for side in zip(*pairs, strict=True)] == [old, new]
    assert 0 < sum(left != right for left, right in pairs) <= 40
