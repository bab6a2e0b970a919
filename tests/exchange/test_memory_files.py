"""Importing a MEMORY.md, CLAUDE.md or AGENTS.md."""

import pytest

from tests.exchange.exports import remarks
from tests.exchange.markdown_files import MEMORY, save
from waypost.errors import BadInput
from waypost.operations.imports import import_path
from waypost.views import listing
from waypost_tui.launch import root


def keys(session):
    return {one.text: one.key for one in session.run(listing.page, "memories").items}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_each_item_can_be_read_alone(person, encoding, newline):
    summary = person.run(import_path, save("CLAUDE.md", MEMORY.replace("\n", newline), encoding=encoding))
    assert set(keys(person)) == {
        "Testing: Run the tests with:\n\n```sh\n# not a heading\n- make test\n```",
        "Testing: Fixtures live in tests/data\n- never edit them by hand",
        "Testing > Never: mock the database",
        "Testing > Never: sleep",
        "Release:\n1. Tag it\n2. Push the tag",
        "Release: Ask Dana first.",
    }
    assert set(remarks(summary)) == {"marked_block", "included_file"}


def test_keys_outlast_edits_and_what_is_gone_is_named(person):
    start = "One two three four five six seven eight"
    person.run(import_path, save("MEMORY.md", f"- {start} nine\n- Old\n- Same\n"))
    before = keys(person)
    summary = person.run(import_path, save("MEMORY.md", f"- Same\n- {start} ten\n- {start} more\n", 2))
    assert (summary.memories.new, summary.memories.updated, summary.memories.unchanged) == (1, 1, 1)
    assert keys(person)[f"{start} ten"] == before[f"{start} nine"]
    assert remarks(summary) == {"gone_from_source": [before["Old"]]}


def test_the_summary_leads_to_an_invariant_which_a_later_import_leaves_alone(person, capsys):
    assert root.run(["import", str(save("AGENTS.md", "- Money is in cents\n"))]) == 0
    assert "waypost invariant add --from KEY" in capsys.readouterr().out
    assert root.run(["invariant", "add", "--from", keys(person)["Money is in cents"]]) == 0
    person.run(import_path, save("AGENTS.md", "- Money is in cents\n- Use uv\n", 2))
    assert list(keys(person)) == ["Use uv"]
    assert [one.text for one in person.run(listing.page, "invariants").items] == ["Money is in cents"]


@pytest.mark.parametrize("fault", ["```", "<!-- waypost rules: begin -->", "x" * 100_001, "\0"], ids=len)
def test_a_fault_names_its_line_and_nothing_comes_in(person, fault):
    with pytest.raises(BadInput, match=r"AGENTS\.md, line 3"):
        person.run(import_path, save("AGENTS.md", f"- Fine\n\n{fault}\n"))
    assert keys(person) == {}
