import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import commit, worktree
from waypost.briefing.prime import on_claim, preview, prime
from waypost.db.tables import MemoryRow
from waypost.errors import BadInput
from waypost.operations import claims, handoffs, knowledge, messages, status, tasks


def brief(session, **options):
    return session.run(prime, **options).briefing


def ids(briefing, section):
    return [line.id for line in briefing.sections[section].items if line.id]


def many(session, count, write):
    def all_at_once(call):
        with call.writing():
            for number in range(count):
                write(call, number)

    session.run(all_at_once)


@pytest.fixture
def amber(agent):
    return agent("amber")


@pytest.fixture
def passkey(person, amber):
    task = person.run(
        tasks.create, "Passkey login", acceptance=["A replay is refused"], paths=["src/auth/**"]
    )
    amber.run(claims.claim, task.id)
    return task.id


def test_two_hundred_memories_leave_the_invariants_and_the_handoff_whole(person, amber, agent, passkey):
    person.run(knowledge.add_invariant, "Money is stored in integer cents")
    said = {"done": "Done " * 150, "next": "Next " * 150, "tried": "Tried " * 100, "unsure": "Unsure " * 50}
    amber.run(handoffs.hand_off, passkey, **said, to="birch")
    many(person, 200, lambda call, n: knowledge.remember(call, f"Fact {n} " + "日本語 " * 20))
    briefing = brief(agent("birch"))
    assert briefing.complete
    assert len(briefing.text.encode()) < 8000
    assert all(text.strip() in briefing.text for text in (*said.values(), "integer cents"))
    left = briefing.sections["memories"].left_out
    assert left + len(ids(briefing, "memories")) == 200
    assert f"{left} memories (waypost memories)" in briefing.text


def test_with_room_for_one_memory_the_newer_is_shown_with_its_age_and_author(person, amber, clock):
    person.run(knowledge.remember, "Old " * 100, key="aaa")
    clock.advance(days=3)
    person.run(knowledge.remember, "New " * 100, key="zzz")
    clock.advance(hours=2)
    briefing = brief(amber, budget=700)
    assert ids(briefing, "memories") == ["zzz"]
    assert "(dev, 2h)" in briefing.text


def test_decisions_are_chosen_by_task_ancestor_path_and_words_before_recency(person, amber, passkey):
    epic = person.run(tasks.create, "Sign-in", type="epic").id
    person.run(tasks.update, passkey, parent=epic)

    def decide(choice, **details):
        return person.run(knowledge.decide, choice, why="Because", **details).id

    own = decide("Keep the cookie", task=passkey, rejected=["Rename: logs all out"])
    above = decide("Ship behind a flag", task=epic)
    by_path = decide("No ORM here", paths=["src/auth/session.py"])
    by_words = decide("Passkeys are stored per device")
    superseded = decide("Use SMS", task=passkey)
    person.run(
        knowledge.decide, "Drop SMS", why="Cost", supersedes=superseded, task=person.run(tasks.create, "x").id
    )
    many(person, 100, lambda call, n: knowledge.decide(call, f"Unrelated {n}", why="Other " * 30))
    briefing = brief(amber)
    assert ids(briefing, "decisions")[:4] == [own, above, by_path, by_words]
    assert superseded not in ids(briefing, "decisions")
    assert "Rejected: Rename: logs all out" in briefing.text


def test_no_budget_is_exceeded_and_what_is_vital_goes_last(person, amber, passkey):
    person.run(knowledge.add_invariant, "Never log a token 🔑")
    amber.run(handoffs.checkpoint, passkey, done="Routes " * 40, next="Verify the chain")
    many(person, 12, lambda call, n: tasks.create(call, f"Tâche {n}"))
    many(person, 12, lambda call, n: knowledge.decide(call, f"Choix {n}", why="é" * 90, task=passkey))

    @settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.integers(1, 700) | st.integers(1, 6000))
    def check(budget):
        briefing = brief(amber, budget=budget)
        assert len(briefing.text.encode()) + 1 == briefing.bytes <= budget
        assert briefing.complete == (budget >= least)
        if briefing.complete:
            assert "Never log a token 🔑" in briefing.text
            assert "Verify the chain" in briefing.text
        else:
            assert "INCOMPLETE".startswith(briefing.text[:10])

    least = next(budget for budget in range(200, 500) if brief(amber, budget=budget).complete)
    check()
    with pytest.raises(BadInput):
        brief(amber, budget=0)


def test_only_the_newest_checkpoint_shows_but_what_was_tried_stays(amber, agent, passkey):
    amber.run(handoffs.hand_off, passkey, done="Routes", next="Stale step", tried="A cookie: too big")
    birch = agent("birch")
    birch.run(claims.claim, passkey)
    birch.run(handoffs.checkpoint, passkey, next="Fresh step")
    text = brief(birch).text
    assert ("Fresh step" in text, "Stale step" in text, "A cookie: too big" in text) == (True, False, True)


def test_changes_since_the_work_began_are_told(person, amber, passkey, clock):
    clock.advance(minutes=5)
    person.run(tasks.update, passkey, priority=0)
    person.run(messages.note, passkey, "Safari sends no handle")
    amber.heard(amber.news().receipt)
    text = brief(amber).text
    assert "After the first claim, 0s ago: dev changed priority to P0" in text
    assert "dev noted: Safari sends no handle" in text


def test_a_new_session_sees_the_claim_left_in_its_worktree_and_no_other(person, agent, repo, clock):
    task = person.run(tasks.create, "Invoices").id
    tree = worktree(repo, "billing")
    agent("amber", tree).run(claims.claim, task)
    assert f"waypost claim {task} --take" in brief(agent("birch", tree)).text
    clock.advance(minutes=31)
    assert f"has lapsed. To take it: `waypost claim {task}`.\n" in brief(agent("birch", tree)).text
    elsewhere = brief(agent("cedar"))
    assert (ids(elsewhere, "work"), ids(elsewhere, "others")) == ([], [task])


def test_a_claim_is_briefed_on_its_task_and_on_an_unmerged_blocker(person, amber, agent, repo):
    first = person.run(tasks.create, "Storage").id
    second = person.run(tasks.create, "Login", deps=[first], prompt="Read the RFC").id
    commit(tree := worktree(repo, "storage"), {"a": "b"})
    agent("birch", tree).run(status.close, [first])
    amber.run(claims.claim, second)
    briefing = amber.run(on_claim, second, "Claimed").briefing
    assert "Read the RFC" in briefing.text
    assert "on branch storage" not in briefing.text  # the claim itself warns of it
    assert "on branch storage" in brief(amber).text
    assert "ready" not in briefing.sections


def test_a_preview_is_what_the_agent_would_get_and_marks_nothing_heard(person, amber, passkey):
    person.run(knowledge.add_invariant, "Never log a token")
    seen = person.run(preview, agent="amber")
    assert amber.news().items
    assert seen == brief(amber)


def test_an_old_close_match_is_not_crowded_out_by_a_common_word(person, amber):
    person.run(knowledge.remember, "The webhook signature covers the raw body", key="old")
    fields = {"text": "Something about the cache"}
    many(person, 1001, lambda call, number: call.emit(MemoryRow, f"new-{number}", "remember", fields))
    amber.run(claims.claim, person.run(tasks.create, "Cache the webhook signature").id)
    assert ids(brief(amber), "memories")[0] == "old"


def test_a_parent_whose_children_are_closed_is_not_briefed_as_new_work(person, amber):
    def is_told(task):
        return "Do not do their work again" in brief(amber, task=task).text

    parent = person.run(tasks.create, "Checkout").id
    first, second = (person.run(tasks.create, title, parent=parent).id for title in ("Cart", "Pay"))
    person.run(status.close, [first])
    assert not is_told(parent) and not is_told(second)
    person.run(status.close, [second])
    amber.run(claims.claim, parent)
    assert is_told(parent)
    amber.run(status.close, [parent])
    assert not is_told(parent)
