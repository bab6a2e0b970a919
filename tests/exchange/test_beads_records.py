"""What each thing in a Beads export becomes."""

from datetime import UTC, datetime

import pytest

from tests.exchange.exports import bring, day, edge, ids, issue, memory, remarks, shown
from waypost.errors import Refused
from waypost.knowledge import memories
from waypost.operations import claims


def test_an_issue_keeps_its_id_fields_and_times(person):
    bring(
        person,
        issue(
            "my_app-a3f.1",
            title="Pay by card",
            description="With 3-D Secure\u2028or not",
            priority=3,
            issue_type="bug",
            labels=["web", "billing"],
            assignee="claude-amber",
            created_by="dev",
            created_at="2019-12-31T16:00:00.123456789-08:00",
        ),
    )
    task = shown(person, "my_app-a3f.1").record
    assert (task.title, task.description) == ("Pay by card", "With 3-D Secure\u2028or not")
    assert (task.type, task.priority, task.labels) == ("bug", 3, ("billing", "web"))
    assert (task.author, task.assignee, task.ready, task.claim) == ("dev", "claude-amber", True, None)
    assert task.created_at == datetime(2020, 1, 1, 0, 0, 0, 123000, UTC)
    assert task.updated_at == datetime(2020, 1, 1, 9, tzinfo=UTC)


def test_absent_null_and_unset_fields_read_as_beads_reads_them(person):
    bare = {
        "id": "bd-1",
        "title": "Bare",
        "labels": None,
        "status": "",
        "defer_until": "0001-01-01T00:00:00Z",
    }
    bring(person, {"_type": "issue", **bare})
    task = shown(person, "bd-1").record
    assert (task.status, task.type, task.priority, task.ready) == ("open", "task", 0, True)


def test_unknown_fields_and_changed_spellings_are_kept(person):
    unknown = {"metadata": {"a": [1, None]}, "estimated_minutes": 0, "from_the_future": "x"}
    parent = edge("bd-0", "parent_child", issue_id="bd-1", thread_id="t")
    bring(person, issue("bd-1", status="hooked", issue_type="story", dependencies=[parent], **unknown))
    assert shown(person, "bd-1").extra == unknown | {
        "_beads": {
            "status": "hooked",
            "issue_type": "story",
            "created_at": day(1),
            "updated_at": day(1),
            "parent_dependency": parent,
        }
    }


@pytest.mark.parametrize(
    ("fields", "status", "ready"),
    [
        ({"status": "in_progress"}, "in_progress", False),
        ({"status": "hooked"}, "in_progress", False),
        ({"status": "blocked"}, "blocked", False),
        ({"status": "awaiting_qa"}, "blocked", False),
        ({"status": "deferred"}, "deferred", False),
        ({"defer_until": "2999-01-01T00:00:00Z"}, "deferred", False),
        ({"defer_until": day(2)}, "open", True),
        ({"status": "closed"}, "closed", False),
        ({"status": "pinned"}, "open", False),
        *[({flag: True}, "open", False) for flag in ("pinned", "ephemeral", "wisp", "is_template")],
        *[({"issue_type": name}, "open", False) for name in ("epic", "molecule", "gate", "convoy")],
        *[({"issue_type": name}, "open", True) for name in ("enhancement", "user_story", "spike")],
    ],
)
def test_status_and_readiness(person, fields, status, ready):
    bring(person, issue("bd-1", **fields))
    task = shown(person, "bd-1").record
    assert (task.status, task.ready) == (status, ready)


def test_a_closed_issue_has_its_reason_and_time(person):
    bring(person, issue("bd-1", status="closed", closed_at=day(2), close_reason="Shipped", updated=5))
    task = shown(person, "bd-1").record
    assert (task.reason, task.closed_at.day) == ("Shipped", 2)


def test_work_in_progress_is_held_until_taken(person, agent, clock):
    bring(person, issue("bd-1", status="in_progress", assignee="codex-fern"), issue("bd-2", status="hooked"))
    clock.advance(days=30)
    held = [shown(person, task).record.claim for task in ("bd-1", "bd-2")]
    assert [(claim.holder, claim.state) for claim in held] == [("codex-fern", "held"), ("unassigned", "held")]
    amber = agent("amber")
    with pytest.raises(Refused):
        amber.run(claims.claim, "bd-1")
    assert amber.run(claims.claim, "bd-1", take=True).claim.holder == "amber"


def test_links_hold_or_merely_relate(person):
    kinds = ("blocks", "conditional-blocks", "waits-for", "discovered-from", "relates-to", "tracks")
    summary = bring(
        person,
        *(issue(kind, dependencies=[edge("target", kind)]) for kind in kinds),
        issue("dangling", dependencies=[edge("external:shop:pay"), edge("dangling")]),
        issue("target"),
    )
    assert ids(person, "ready") == ["dangling", "discovered-from", "relates-to", "target", "tracks"]
    assert [link.relation for link in shown(person, "discovered-from").links] == ["discovered-from"]
    assert summary.links.total == 7
    assert remarks(summary) == {
        "other_blocker": ["conditional-blocks -> target", "waits-for -> target"],
        "other_link": ["tracks -> target"],
        "self_link": ["dangling"],
        "missing_target": ["dangling -> external:shop:pay"],
    }


def test_a_second_parent_becomes_a_related_link(person):
    parents = [edge("later", "parent-child", created_at=day(3)), edge("first", "parent_child")]
    summary = bring(person, issue("child", dependencies=parents), issue("first"), issue("later"))
    links = [(link.relation, link.id) for link in shown(person, "child").links]
    assert links == [("parent", "first"), ("related", "later")]
    assert (summary.links.new, remarks(summary)) == (2, {"second_parent": ["child -> later"]})


def test_loops_come_in_and_are_named(person):
    summary = bring(
        person,
        issue("a", dependencies=[edge("b"), edge("free")]),
        issue("b", dependencies=[edge("a")]),
        issue("behind", dependencies=[edge("a")]),
        issue("parent", dependencies=[edge("child")]),
        issue("child", dependencies=[edge("parent", "parent-child")]),
        issue("free", dependencies=[edge("done")]),
        issue("done", status="closed", dependencies=[edge("free")]),
    )
    assert remarks(summary) == {"loop": ["a", "b", "child", "parent"]}
    assert ids(person, "ready") == ["free"]


def test_comments_design_and_notes_become_notes(person):
    comments = [
        {"id": 7, "issue_id": "bd-1", "author": "dev", "text": "First", "created_at": day(2)},
        {"id": "0b1c-uuid", "author": "claude-amber", "text": "Second", "created_at": day(3)},
        {"id": 9, "author": "dev", "text": " "},
    ]
    summary = bring(person, issue("bd-1", comments=comments, design="Use a queue", notes="Half done"))
    assert {(note.author, note.text, note.created_at.day) for note in shown(person, "bd-1").notes} == {
        ("beads", "Design\n\nUse a queue", 1),
        ("beads", "Half done", 1),
        ("dev", "First", 2),
        ("claude-amber", "Second", 3),
    }
    assert remarks(summary) == {"empty_comment": ["bd-1"]}


def test_acceptance_text_becomes_criteria(person):
    bring(person, issue("bd-1", acceptance_criteria="- [x] Cards work\n- Refunds\n  too\n\nFast\n1. Logged"))
    criteria = [(criterion.text, criterion.met) for criterion in shown(person, "bd-1").record.acceptance]
    assert criteria == [("Cards work", True), ("Refunds too", False), ("Fast", False), ("Logged", False)]


def test_memories_come_in_and_unknown_kinds_are_reported(person):
    summary = bring(person, memory("race", "Test with -race"), memory("blank", ""), {"_type": "hologram"})
    assert person.run(memories.recall, "race").text == "Test with -race"
    assert summary.memories.new == 1
    assert remarks(summary) == {"unknown_record": ["line 3"], "empty_memory": ["blank"]}
    assert all(remark.skipped for remark in summary.remarks)
