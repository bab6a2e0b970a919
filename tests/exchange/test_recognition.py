"""A format is read on evidence, and anything else is refused with what it looks like."""

from pathlib import Path

import pytest

from waypost.errors import BadInput
from waypost.operations.imports import import_path


@pytest.mark.parametrize(
    ("name", "text", "looks"),
    [
        ("next.md", "# Labels\n\n- [ ] Print one\n", "a plan"),
        ("jira.csv", "Summary,Issue key,Status\nWeigh,SC-1,Done\n", "a Jira CSV"),
        ("notes.md", "# Notes\n\nThe scale drifts.\n", "ordinary Markdown"),
        ("package.json", '{\n  "name": "scale"\n}\n', "some other JSON"),
        ("rows.jsonl", '{"user": 1, "said": "hello"}\n', "some other JSON"),
        ("beads.db", "SQLite format 3\0", "an SQLite database"),
    ],
)
def test_another_format_is_refused_with_what_it_looks_like(person, name, text, looks):
    Path("odd").mkdir()
    Path("odd", name).write_text(text)
    for path in (f"odd/{name}", "odd"):
        with pytest.raises(BadInput, match=f"{name}.* looks like {looks}") as refusal:
            person.run(import_path, path)
        assert "Beads" in refusal.value.message


def test_a_named_format_needs_no_evidence(person):
    Path("notes.md").write_text("- The scale drifts\n")
    assert person.run(import_path, "notes.md", format="memory-file").memories.new == 1
    with pytest.raises(BadInput, match="memory-file"):
        person.run(import_path, "notes.md", format="jira")
