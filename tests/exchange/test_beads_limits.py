"""The Beads export fits Beads' limits, and an import gives the text back."""

import json

import pytest

from tests.support import repository, waypost, waypost_json
from waypost.exchange.beads import models, overflow
from waypost.operations import knowledge, messages, tasks


def exported(folder):
    assert waypost("export", "--format", "beads", cwd=folder).returncode == 0
    return [json.loads(line) for line in (folder / "waypost-beads.jsonl").read_text().split("\n") if line]


def test_long_text_fits_and_comes_back(person, repo):
    title, text = "語" * 499 + "!", "é 語\n🙂" * 19_000
    criteria = [f"{number} {'語' * 1900}" for number in range(20)]
    task = person.run(tasks.create, title, description=text, acceptance=criteria).id
    person.run(messages.note, task, f"Note {text}")
    person.run(knowledge.remember, f"Fact {text}", key="fact")
    issue, *memories = exported(repo)
    texts = [issue["description"], issue["acceptance_criteria"], *(one["text"] for one in issue["comments"])]
    assert len(issue["title"].encode()) <= 500
    assert max(len(one.encode()) for one in [*texts, *(memory["value"] for memory in memories)]) <= 65_535

    other = repository(repo.parent / "other")
    waypost("init", cwd=other)
    assert waypost("import", str(repo / "waypost-beads.jsonl"), cwd=other).returncode == 0
    assert waypost_json("list", cwd=other)["items"][0]["title"] == title
    again, *memories_again = exported(other)
    whole = overflow.whole_issue(again)
    assert whole["description"] == text and list(models.criteria(whole["acceptance_criteria"])) == criteria
    assert [comment["text"] for comment in whole["comments"]] == [f"Note {text}"]
    assert memories_again == memories
    assert overflow.joined([one["value"] for one in memories]) == [f"Fact {text}", None, None, None]
    assert len(waypost_json("memories", cwd=other)["items"]) == 1


@pytest.mark.parametrize("field", ["description", "design", "notes", "close_reason"])
@pytest.mark.parametrize("size", [65_535, 65_536, 200_001])
def test_parts_are_joined_in_any_order(field, size):
    issue = {"id": "a-1", field: "x" * (size % 4) + "🙂" * (size // 4), "comments": []}
    fitted = overflow.fit_issue(issue, 0)
    assert len(fitted[field].encode()) <= 65_535 and (fitted == issue) == (size == 65_535)
    whole = overflow.whole_issue(fitted | {"comments": fitted["comments"][::-1]})
    assert (whole[field], whole["comments"]) == (issue[field], [])


def test_the_rest_of_a_text_edited_in_beads_stays_a_comment():
    edited = overflow.fit_issue({"id": "a-1", "title": "語" * 400}, 0) | {"title": "Shorter…"}
    assert overflow.whole_issue(edited) == edited and len(edited["comments"]) == 1


@pytest.mark.parametrize(("said", "priority"), [({"priority": None}, 2), ({}, 0), ({"priority": 0}, 0)])
def test_a_null_priority_is_the_default(said, priority):
    assert models.Issue.model_validate({"id": "a-1", "title": "Task"} | said).priority == priority


def test_a_blocker_between_an_epic_and_a_task_goes_out_as_related_and_comes_back(person, repo):
    first = person.run(tasks.create, "Sign-in", type="epic").id
    task = person.run(tasks.create, "Release", deps=[first]).id
    second = person.run(tasks.create, "Billing", type="epic", deps=[task, first]).id
    assert "2 blockers" in waypost("export", "--format", "beads").stdout
    assert "2 blockers" in waypost("export", "--format", "beads", "-o", "-").stderr
    edges = [edge for issue in exported(repo) for edge in issue.get("dependencies", ())]
    assert {(one["issue_id"], one["depends_on_id"]): one["type"] for one in edges} == {
        (task, first): "related",
        (second, task): "related",
        (second, first): "blocks",
    }
    other = repository(repo.parent / "other")
    waypost("init", cwd=other)
    waypost("import", str(repo / "waypost-beads.jsonl"), cwd=other)
    assert set(waypost_json("show", second, cwd=other)["blocked_by"]) == {task, first}
    again = [edge for issue in exported(other) for edge in issue.get("dependencies", ())]
    assert sorted(again, key=str) == sorted(edges, key=str)  # links made in one millisecond have no order
