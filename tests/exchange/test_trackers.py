"""Importing Backlog.md, Task Master and the output of `gh issue list`."""

import json
import os
from pathlib import Path

import pytest

from tests.exchange.exports import bring, day, ids, issue, journal, remarks
from waypost import limits
from waypost.db.tables import DecisionRow, DocumentRow, LinkRow, NoteRow, TaskRow
from waypost.errors import BadInput
from waypost.exchange import beads
from waypost.exchange.trackers import backlog, github, taskmaster
from waypost.operations import tasks
from waypost.operations.imports import import_path, undo_import
from waypost.session import Session

BODY = """
## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Proof the dough.

## Notes
It rises overnight.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 It doubles
  in size
- [ ] #2 It springs back
<!-- AC:END -->

## Risks

```
## Implementation Plan
```

## Implementation Plan

1. Mix

## Comments

<!-- COMMENTS:BEGIN -->
author: @baker
created: 2020-01-02 10:00
---
Too cold.
---
<!-- COMMENTS:END -->
"""


def write(name, content):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def card(name, status="To Do", more="", body="", folder="backlog/tasks", title="Bake"):
    front = f"id: {name}\ntitle: {title}\nstatus: {status}\ncreated_date: '2020-01-01 09:00'\n{more}"
    return write(f"{folder}/{name.lower()} - {title}.md", f"---\n{front}\n---\n{body}")


def job(number, status="pending", **fields):
    return {"id": number, "title": f"Job {number}", "status": status, "dependencies": [], **fields}


def ticket(number, repository=None, **fields):
    url = {"url": f"https://github.com/{repository}/issues/{number}"} if repository else {}
    return {"number": number, "title": f"Ticket {number}", **url, **fields}


def rows(session, table):
    return session._store.rows(table.select())


def row(session, task):
    return session._store.get(TaskRow, task)


def links(session):
    return {(link.source, link.target) for link in rows(session, LinkRow)}


def test_a_backlog_task_keeps_its_fields_and_all_its_text(person):
    card("BAKE-1")
    card("BAKE-2", "Done")
    more = (
        "priority: high\nlabels: [oven]\nassignee:\n  - @baker\ndependencies:\n  - task-02\nmilestone: Spring"
    )
    card("BAKE-1.01", "In Progress", more, BODY)
    person.run(import_path, ".")
    task = row(person, "bake-1.01")
    assert (task.status, task.holder, task.priority, task.labels) == ("in_progress", "baker", 1, ["oven"])
    assert (task.parent, links(person)) == ("bake-1", {("bake-1.01", "bake-2")})
    assert (task.acceptance, task.met) == (["It doubles in size", "It springs back"], ["It doubles in size"])
    assert task.description == (
        "Proof the dough.\n\n## Notes\nIt rises overnight.\n\n## Risks\n\n```\n## Implementation Plan\n```"
    )
    assert task.extra["milestone"] == "Spring"
    notes = {(note.author, note.text) for note in rows(person, NoteRow)}
    assert notes == {("backlog", "Implementation Plan\n\n1. Mix"), ("baker", "Too cold.")}


def test_a_backlog_folder_brings_every_part_and_each_way_in_agrees(person):
    write("backlog/config.yml", 'statuses: ["Inbox", "Tasting", "Served"]')
    first = card("task-1", "Inbox")
    card("task-2", "Tasting")
    card("task-3", "Served")
    write("backlog/completed/task-4 - By-hand.md", "No front matter.")
    card("draft-1", folder="backlog/drafts")
    card("task-1", folder="backlog/archive/tasks", title="Old")
    write("backlog/completed/doc-2 - Flour.md", "---\nid: doc-2\ntitle: Flour\n---\nRye.")
    write("backlog/docs/ovens.md", "# Ovens\nHot.")
    decision = (
        "---\nid: decision-1\ntitle: Use rye\nstatus: accepted\n---\n## Decision\n\nWe bake with rye.\n"
    )
    write("backlog/decisions/decision-1 - Use-rye.md", decision)
    assert person.run(import_path, first).tasks.new == 1
    assert person.run(import_path, "backlog/tasks").tasks.new == 2
    (archived,) = remarks(person.run(import_path, "backlog"))["shared_id"]
    assert {task.id: task.status for task in rows(person, TaskRow)} == {
        "task-1": "open",
        "task-2": "blocked",
        "task-3": "closed",
        "task-4": "closed",
        "draft-1": "deferred",
        archived: "closed",
    }
    assert {one.title for one in rows(person, DocumentRow)} == {"Ovens", "Flour"}
    assert [one.choice for one in rows(person, DecisionRow)] == ["Use rye"]


def test_bare_backlog_tasks_are_tasks_and_not_decisions(person):
    for number, status in ((1, "Done"), (2, "To Do")):
        text = f"---\nid: TASK-{number}\ntitle: Knead\nstatus: {status}\n---\n\n## Description\n\nBy hand.\n"
        write(f"bakery/tasks/task-{number} - Knead.md", text)
    assert person.run(import_path, "bakery/tasks").decisions.total == 0
    assert [row(person, f"bakery-task-{number}").status for number in (1, 2)] == ["closed", "open"]


def test_a_task_with_broken_front_matter_is_mended_or_named(person):
    card("task-1")
    write("backlog/tasks/task-2 - Glued.md", "---\nid: task-2\nstatus: Done\n---## Description\nRye")
    write("backlog/tasks/task-3 - Open.md", "---\nid: task-3\nstatus: Done\n\nRye")
    assert [Path(file).name for file in backlog.read(Path("backlog"), print).passed_over] == [
        "task-3 - Open.md"
    ]
    person.run(import_path, "backlog")
    assert (row(person, "task-2").status, row(person, "task-2").description) == ("closed", "Rye")


def test_task_master_gives_subtasks_their_parents_priority_and_siblings(person):
    parts = [job(1, "done"), job(2, dependencies=[1, "1.1", 7]), job(10, "review", dependencies=[2])]
    main = [
        job(1, "cancelled", subtasks=[job(1)]),
        job(
            3, priority="low", description="Mix.", details="Slowly.", testStrategy="Taste it", subtasks=parts
        ),
        job(7, dependencies=["RAW"], testStrategy="Run:\n```\nmake\n```"),
    ]
    text = json.dumps({"master": {"tasks": main}, "rye": {"tasks": [job(1, "done")]}})
    write(".taskmaster/tasks/tasks.json", text.replace('"RAW"', "3.10"))
    person.run(import_path, ".")
    waits = {("3.2", "3.1"), ("3.2", "1.1"), ("3.2", "7"), ("3.10", "3.2"), ("7", "3.10")}
    assert links(person) == {(f"tm-{one}", f"tm-{other}") for one, other in waits}
    statuses = [row(person, f"tm-{name}").status for name in ("1", "1.1", "3.10", "rye-1")]
    assert statuses == ["closed", "deferred", "blocked", "closed"]
    assert (row(person, "tm-3.2").parent, row(person, "tm-3.2").priority) == ("tm-3", 3)
    assert (row(person, "tm-3").description, row(person, "tm-3").acceptance) == (
        "Mix.\n\nSlowly.",
        ["Taste it"],
    )
    assert row(person, "tm-7").description == "## Test strategy\n\nRun:\n```\nmake\n```"


def test_odd_numbers_and_priorities_are_read_or_named(person):
    path = write("tasks.json", {"tasks": [job(1.0, priority="\uff48igh"), job(2, priority="soonish")]})
    assert remarks(person.run(import_path, path)) == {"other_priority": ["tm-2"]}
    assert row(person, "tm-1").priority == 1


def test_task_masters_move_to_tags_changes_nothing(person):
    person.run(import_path, write("tasks/tasks.json", {"tasks": [job(1, "done")]}))
    once = journal(person)
    person.run(import_path, write(".taskmaster/tasks/tasks.json", {"master": {"tasks": [job(1, "done")]}}))
    assert (journal(person), row(person, "tm-1").status) == (once, "closed")


@pytest.mark.parametrize("wrap", ["[{}]", "{}\n"])
def test_gh_output_is_read_as_an_array_or_as_lines(person, wrap):
    text = json.dumps(ticket(1, id="I_x", state="CLOSED", body="Rye"))
    assert person.run(import_path, write("issues.jsonl", wrap.format(text))).format == "github"
    task = row(person, "gh-1")
    assert (task.status, task.priority, task.description) == ("closed", 2, "Rye")
    assert task.created_at > 0


def test_gh_fields_are_mapped_and_outlast_a_narrower_export(person):
    body = "Depends on #2\n\n### Acceptance criteria\n- [x] Crisp\n### Steps\n- [ ] Mix"
    full = ticket(
        1,
        "bakery/oven",
        body=body,
        state="CLOSED",
        stateReason="NOT_PLANNED",
        labels=[{"name": "bug"}, {"name": "priority: high"}],
        parent={"number": 3},
        blockedBy={"nodes": [ticket(9, "bakery/mill")], "totalCount": 1},
        comments=[{"author": {"login": "baker"}, "body": "Burnt", "createdAt": day(2)}],
    )
    person.run(import_path, write("all.json", [full, ticket(4, headRefName="fix")]))
    assert person.run(import_path, write("few.json", [ticket(1)])).tasks.unchanged == 1
    (task,) = rows(person, TaskRow)
    assert (task.status, task.reason, task.type, task.priority) == ("closed", "not planned", "bug", 1)
    assert (task.description, task.acceptance, task.met) == (body, ["Crisp"], ["Crisp"])
    assert task.parent == "bakery-oven-gh-3"
    assert links(person) == {(task.id, "bakery-oven-gh-2"), (task.id, "bakery-mill-gh-9")}
    assert [(note.author, note.text) for note in rows(person, NoteRow)] == [("baker", "Burnt")]


def test_plain_bullets_under_a_ticked_criterion_are_part_of_it(person):
    body = "## Acceptance Criteria\n- [x] Sell:\n  - rye\n  - wheat\n  - [ ] Spelt\n- Sweep"
    person.run(import_path, card("task-1", body=body))
    task = row(person, "task-1")
    assert (task.acceptance, task.met) == (["Sell: - rye - wheat", "Spelt", "Sweep"], ["Sell: - rye - wheat"])


def test_gh_children_and_blocked_issues_come_from_fields_and_from_lists(person):
    body = "## Sub-issues\n- [x] #3\n\n## Dependencies\n- #5 (flour)\n- Works with #6\n\n## See also\n- #6"
    first = ticket(1, body=body, subIssues={"nodes": [ticket(2)]}, blocking={"nodes": [ticket(4)]})
    person.run(import_path, write("a.json", [first, *map(ticket, range(2, 7))]))
    assert {task.id for task in rows(person, TaskRow) if task.parent == "gh-1"} == {"gh-2", "gh-3"}
    assert links(person) == {("gh-4", "gh-1"), ("gh-1", "gh-5")}


def test_a_gh_priority_comes_from_a_label_or_else_from_the_title(person):
    issues = [
        ticket(1, labels=["LOW"]),
        ticket(2, title="[P0] Fire"),
        ticket(3, title="CRITICAL: Smoke", labels=["high"]),
        ticket(4, title="Low: heat", labels=["low hanging fruit"]),
    ]
    person.run(import_path, write("a.json", issues))
    assert [row(person, f"gh-{number}").priority for number in (1, 2, 3, 4)] == [3, 0, 1, 2]


def test_issues_that_share_a_number_are_never_merged(person):
    with pytest.raises(BadInput, match="two different issues have the number 1"):
        person.run(import_path, write("a.json", [ticket(1), ticket(1, title="Other")]))
    found = [ticket(1) | {"repository": {"nameWithOwner": f"a/{name}"}} for name in "bc"]
    person.run(import_path, write("a.json", found))
    assert ids(person) == ["a-b-gh-1", "a-c-gh-1"]


def test_a_wider_gh_export_fills_in_and_an_older_one_changes_nothing(person):
    person.run(import_path, write("a.json", [ticket(1)]))
    person.run(import_path, write("b.json", [ticket(1, "bakery/oven", body="New", updatedAt=day(5))]))
    person.run(import_path, write("c.json", [ticket(1, "bakery/oven", body="Old", updatedAt=day(4))]))
    assert [(task.id, task.description) for task in rows(person, TaskRow)] == [("gh-1", "New")]


SOURCES = {
    "task-1": lambda done, label: card("task-1", "Done" if done else "To Do", f"labels: [{label}]"),
    "tm-1": lambda done, label: write(
        "tasks.json", {"tasks": [job(1, "done" if done else "", tags=[label])]}
    ),
    "gh-1": lambda done, label: write(
        "i.json", [ticket(1, state="CLOSED" if done else "OPEN", labels=[label])]
    ),
}


@pytest.mark.parametrize("task", SOURCES)
def test_a_repeat_takes_the_sources_changes_and_spares_ours(person, task):
    path = SOURCES[task](False, "rye")
    os.utime(path, (1e9, 1e9))
    person.run(import_path, path)
    person.run(tasks.update, task, title="Ours")
    once = journal(person)
    person.run(import_path, SOURCES[task](False, "rye"))
    assert journal(person) == once
    assert person.run(import_path, SOURCES[task](True, "wheat")).tasks.updated == 1
    found = row(person, task)
    assert (found.title, found.status, found.labels) == ("Ours", "closed", ["wheat"])


@pytest.mark.parametrize("task", SOURCES)
def test_an_import_can_be_undone_and_run_again(person, task):
    person.run(import_path, SOURCES[task](False, "rye"))
    person.run(undo_import)
    assert ids(person) == []
    person.run(import_path, SOURCES[task](False, "rye"))
    assert row(person, task).labels == ["rye"]


def test_two_clones_write_the_same_events(tmp_path_factory):
    journals = []
    for folder in map(tmp_path_factory.mktemp, ("one", "other")):
        card("task-1", body=BODY, folder=folder / "backlog/tasks")
        write(folder / "i.json", [ticket(1, "bakery/oven", body="Blocks #2", updatedAt=day(2))])
        with Session.create(folder) as clone:
            clone.run(import_path, "backlog")
            clone.run(import_path, "i.json")
            journals.append(journal(clone))
    assert journals[0] == journals[1] != []


def test_two_sources_never_share_an_id(person):
    bring(person, issue("task-1"))
    for path in (
        card("task-1"),
        card("task-1", folder="web/backlog/tasks"),
        write("tasks.json", {"tasks": [job(1)]}),
        write("web/tasks.json", {"tasks": [job(1)]}),
        write("i.json", [ticket(1, "a/oven"), ticket(1, "b/oven")]),
    ):
        person.run(import_path, path)
    expected = "a-oven-gh-1 b-oven-gh-1 backlog-task-1 task-1 tm-1 web-task-1 web-tm-1"
    assert ids(person) == expected.split()
    assert person.run(import_path, "backlog").tasks.unchanged == 1


def test_another_repositorys_issues_without_a_url_are_refused(person):
    person.run(import_path, write("a.json", [ticket(1, id="I_a")]))
    with pytest.raises(BadInput, match="from another repository"):
        person.run(import_path, write("b.json", [ticket(1, id="I_b")]))


def test_text_too_long_for_its_field_goes_on_in_notes(person, monkeypatch):
    monkeypatch.setattr(limits, "TEXT", 4)
    person.run(import_path, write("a.json", [ticket(1, body="abcdef")]))
    assert [row(person, "gh-1").description, *(note.text for note in rows(person, NoteRow))] == ["abcd", "ef"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"number": 1, "title": "A"},\n{"number"', "line 2: this is not valid JSON"),
        ('[{"title": "A", "state": "OPEN", "id": "I_a"}]', 'no "number" or "url"'),
        ('[{"number": 1, "title": "\\ud800"}]', "half a character"),
        (json.dumps({"tasks": [job(1), {"id": 2}]}), 'lacks an "id" or a "title"'),
    ],
)
def test_a_damaged_file_is_refused_whole(person, text, cause):
    with pytest.raises(BadInput, match=cause):
        person.run(import_path, write("a.json", text))
    assert journal(person) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tasks.json", '{"version": "2.0.0", "tasks": [{"label": "build"}]}'),
        ("posts.jsonl", '{"id": "a1", "title": "Rye", "status": "published"}'),
        ("book.json", '{"title": "Rye", "chapters": [{"number": 1}]}'),
        ("adr-1 - Rye.md", "---\nid: ADR-1\ntitle: Rye\nstatus: accepted\n---\n"),
    ],
)
def test_a_lookalike_is_no_trackers(tmp_path, name, text):
    path = write(tmp_path / name, text)
    assert not any(reader.locate(path) for reader in (backlog, beads, github, taskmaster))


@pytest.mark.parametrize("name", ["issues.jsonl", "beads.jsonl", ".beads/old.jsonl"])
def test_beads_own_file_names_need_only_an_id_and_a_title(person, name):
    assert person.run(import_path, write(name, {"id": "shop-1", "title": "Rye"})).format == "beads"


def test_a_null_priority_in_beads_is_the_default(person):
    bring(person, issue("bd-1", priority=None))
    assert row(person, "bd-1").priority == 2
