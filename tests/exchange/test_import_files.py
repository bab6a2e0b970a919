"""Finding and reading the file, and refusing a bad one whole."""

import json
import subprocess
import sys

import pytest

from tests.exchange.exports import bring, edge, export, ids, issue, journal, shown
from waypost import limits
from waypost.errors import BadInput
from waypost.operations.imports import import_path

LINES = [json.dumps(issue(f"bd-{number}", title="Café 日本語"), ensure_ascii=False) for number in (1, 2)]


@pytest.mark.parametrize(
    ("encoding", "start", "between"),
    [
        ("utf-8-sig", "", "\r\n"),
        ("utf-8", "\n \n", "\r"),
        ("utf-8", "", " \n\n\ufeff"),
        ("utf-16", "", "\r\n"),
        ("utf-16-le", "", "\n"),
        ("utf-16-be", "", "\n"),
        ("utf-32", "", "\n"),
    ],
)
def test_a_file_reads_alike_however_it_was_saved(person, repo, encoding, start, between):
    (repo / "saved.txt").write_bytes((start + between.join(LINES)).encode(encoding))
    assert person.run(import_path, "saved.txt").tasks.new == 2
    assert shown(person, "bd-2").record.title == "Café 日本語"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "bd-2", "title": "Cut', "not valid JSON"),
        ('{"id": "bd-2", "title": "\\ud800"}', "not valid JSON"),
        ('{"id": "bd-2", "title": "T", "metadata": 1e999}', "not valid JSON"),
        pytest.param('{"metadata": ' + "[" * 5000, "not valid JSON", id="deep"),
        ("<<<<<<< HEAD", "conflict marker"),
        ("[", "one whole JSON object on each line"),
        ("id,title\x1b[2J", "not a line of a Beads export"),
        ({"title": "No id"}, '"id" is missing'),
        (issue("bd 2"), '"id" is "bd 2", but it should be one word'),
        (issue("bd-2", title=" "), '"title" is " ", but it should have some text'),
        (issue("bd-2", title="x" * 501), "at most 500 characters"),
        (issue("bd-2", priority=9), '"priority" is 9'),
        (issue("bd-2", created_at="01/02/2020"), "should be a time such as"),
        (issue("bd-2", dependencies=[edge("bd-1"), {}]), '"dependencies[1].depends_on_id" is missing'),
        (issue("bd-2", comments=["Hi"]), "should be an object"),
        ({"_type": "memory", "value": "No key"}, '"key" is missing'),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(person, line, cause):
    with pytest.raises(BadInput, match=r"issues\.jsonl, line 3: ") as refusal:
        bring(person, issue("bd-1"), "", line)
    assert cause in refusal.value.message
    assert refusal.value.message.isprintable()
    assert journal(person) == []


def test_another_encoding_is_refused_rather_than_guessed(person, repo):
    (repo / "old.jsonl").write_bytes(b'\r\n{"id": "bd-1", "title": "Caf\xe9"}')
    with pytest.raises(BadInput, match="line 2: this is not UTF-8"):
        person.run(import_path, "old.jsonl")


@pytest.mark.parametrize("limit", ["IMPORT_FILE", "IMPORT_LINE"])
def test_input_past_a_limit_is_refused(person, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(BadInput, match=r"limit (is|of) 50"):
        bring(person, issue("bd-1"))


@pytest.mark.parametrize("given", [".", ".beads"])
def test_a_folder_is_searched_for_the_export(person, given):
    path = export(issue("bd-1"), name=".beads/issues.jsonl")
    assert person.run(import_path, given).path == str(path)
    assert ids(person) == ["bd-1"]


@pytest.mark.parametrize(("given", "cause"), [(".", "nothing to import"), ("absent.jsonl", "No such file")])
def test_a_path_without_an_export_is_refused(person, given, cause):
    with pytest.raises(BadInput, match=cause):
        person.run(import_path, given)


def test_pydantic_loads_only_when_a_file_is_read():
    code = "import sys, waypost.operations.imports; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_run_that_reads_nothing_is_refused(person):
    with pytest.raises(BadInput, match="holds no records"):
        person.run(import_path, export(), format="beads")
