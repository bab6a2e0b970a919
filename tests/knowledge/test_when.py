"""The `when` line: the future work that should be shown a decision or a memory."""

import pytest

from waypost import limits
from waypost.errors import BadInput, Outdated, Refused, SecretFound
from waypost.operations import knowledge, queries, redacting, tasks, undo, verdicts
from waypost.records import Proposal
from waypost.views import news

REFUNDS = "refunds, invoices"


def decided(session, choice="Keep money in cents", **details):
    return session.run(knowledge.decide, choice, why="Floats drift", **details)


def stored(session, record):
    return session.run(queries.record, record.id)


def test_superseding_keeps_it_unless_another_is_given(person):
    first = decided(person, when=" refunds,\ninvoices ")
    second = decided(person, "Use minor units", supersedes=first.id)
    third = decided(person, "Use decimals", supersedes=second.id, when="tax")
    fourth = decided(person, "Use fractions", supersedes=third.id, when="")
    assert [one.when for one in (first, second, third, fourth)] == [REFUNDS, REFUNDS, "tax", ""]
    with pytest.raises(Outdated, match=second.id):
        person.run(knowledge.set_when, first.id, "tax")


def test_a_memory_keeps_it_through_edits_and_promotion_but_not_once_forgotten(person):
    person.run(knowledge.remember, "Cents", key="money", when=REFUNDS)
    assert person.run(knowledge.remember, "Minor units", key="money").when == REFUNDS
    assert person.run(knowledge.promote, "money").when == REFUNDS
    assert person.run(knowledge.remember, "Another fact", key="money").when == ""


@pytest.mark.parametrize("kind", ["decision", "memory"])
def test_changing_it_alone_and_undoing_that_make_no_news(person, agent, kind):
    amber = agent("amber")
    old = decided(person) if kind == "decision" else person.run(knowledge.remember, "Cents", key="money")
    before = amber.run(news.pending).items
    new = person.run(knowledge.set_when, old.id, REFUNDS)
    assert (new.id, new.when, new.reviewed) == (old.id, REFUNDS, True)
    said = person.run(queries.history, old.id, 5).items[0].summary
    assert said == f"said when to show the {kind} {old.id}: {REFUNDS}"
    person.run(undo.undo)
    assert stored(person, old).when == ""
    assert amber.run(news.pending).items == before


def test_it_does_not_approve_an_agents_record(person, agent):
    made = decided(agent("amber"))
    assert not person.run(knowledge.set_when, made.id, REFUNDS).reviewed


def test_an_agent_only_proposes_it_for_a_persons_decision_which_is_then_not_superseded(person, agent):
    amber, made = agent("amber"), decided(person, when="tax", rejected=["Floats: they drift"])
    asked = amber.run(knowledge.set_when, made.id, REFUNDS)
    assert isinstance(asked, Proposal)
    assert asked.after == asked.before.replace("When: tax", f"When: {REFUNDS}") != asked.before
    assert amber.run(knowledge.set_when, made.id, REFUNDS).id == asked.id
    assert amber.run(knowledge.set_when, made.id, "coupons").id != asked.id
    assert stored(person, made).when == "tax"
    person.run(verdicts.approve, asked.id)
    assert (stored(person, made).when, stored(person, made).status) == (REFUNDS, "standing")


def test_approving_a_proposed_line_leaves_a_memorys_newer_text(person, agent):
    memory = person.run(knowledge.remember, "Cents", key="money")
    asked = agent("amber").run(knowledge.remember, "Cents", key="money", when=REFUNDS)
    person.run(knowledge.remember, "Minor units", key="money")
    person.run(verdicts.approve, asked.id)
    assert (stored(person, memory).text, stored(person, memory).when) == ("Minor units", REFUNDS)


@pytest.mark.parametrize(("given", "wanted"), [(None, "tax"), (REFUNDS, REFUNDS), ("", "")])
def test_a_proposed_rewording_carries_it(person, agent, given, wanted):
    amber, old = agent("amber"), decided(person, when="tax")
    memory = person.run(knowledge.remember, "Cents", key="money", when="tax")
    person.run(verdicts.approve, decided(amber, "Use decimals", supersedes=old.id, when=given).id)
    person.run(verdicts.approve, amber.run(knowledge.remember, "Decimals", key="money", when=given).id)
    assert person.run(knowledge.decision, stored(person, old).superseded_by[0]).when == wanted
    assert stored(person, memory).when == wanted


def test_redaction_blanks_every_line_that_it_had(person):
    made = decided(person, when="the zanzibar merger")
    person.run(knowledge.set_when, made.id, "the quokka merger")
    person.run(redacting.redact, made.id)
    assert "merger" not in repr(person.run(queries.show, made.id))
    assert person.run(queries.search, "merger").total == 0


def test_what_cannot_take_it_is_refused(person):
    made, task = decided(person), person.run(tasks.create, "A task")
    assert person.run(knowledge.set_when, made.id, "x" * limits.WHEN).when == "x" * limits.WHEN
    with pytest.raises(BadInput, match=f"the limit is {limits.WHEN}"):
        person.run(knowledge.set_when, made.id, "x" * (limits.WHEN + 1))
    with pytest.raises(SecretFound):
        person.run(knowledge.set_when, made.id, "ghp_" + "a1B2c3D4e" * 4)
    with pytest.raises(BadInput, match="is a task"):
        person.run(knowledge.set_when, task.id, REFUNDS)
    person.run(verdicts.reject, made.id)
    with pytest.raises(Refused, match="withdrawn"):
        person.run(knowledge.set_when, made.id, REFUNDS)
