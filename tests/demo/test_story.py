"""The story, played in one process on a clock that the test moves."""

from contextlib import ExitStack
from datetime import timedelta

import pytest

from tests.support import git
from waypost.operations import claims, comments, knowledge, messages, status, tasks, verdicts, why
from waypost.session import Session
from waypost.views import attention, changes, detail, heeding, inbox, landing, listing, review
from waypost.work import lookup
from waypost_tui.demo import opening, processes, steps, story
from waypost_tui.demo.agent import Agent
from waypost_tui.demo.project import Project


class Stage:
    def __init__(self, project, clock, sessions):
        self.project, self.clock = project, clock
        self.person = sessions.enter_context(Session.open(project.repo, clock=clock))
        self.agents = [Agent(project, name, clock, timedelta(seconds=63)) for name in story.AGENTS]
        self.states = set()
        self.raised = {}
        self.away = dict.fromkeys(self.agents, 0)
        for agent in self.agents:
            sessions.callback(agent.close)

    def play(self, seconds):
        """A refusal is not caught here: left alone, the story must never meet one."""
        for _ in range(round(seconds / processes.SECONDS_PER_MOVE)):
            self.clock.advance(seconds=processes.SECONDS_PER_MOVE)
            for agent in self.agents:
                self.away[agent] -= 1
                try:
                    if self.away[agent] < 0:
                        agent.move()
                except steps.Crash:
                    self.away[agent] = processes.MOVES_MISSED_AFTER_A_CRASH
            self.states |= {task.claim.state for task in self.listed("claims")}
            self.raised |= {item.id: item.kind for item in self.listed("inbox")}

    def task(self, key):
        return self.person.run(lookup.task, steps.id_of(self.project, key))

    def listed(self, name):
        return self.person.run(listing.page, name).items


@pytest.fixture
def stage(tmp_path, clock):
    project = Project(tmp_path.resolve())
    opening.build(project)
    with ExitStack() as sessions:
        yield Stage(project, clock, sessions)


def test_the_story_plays_to_its_end_and_goes_on(stage):
    assert all(map(stage.listed, ("ready", "blocked", "decisions", "invariants", "memories")))
    at_work = {task.claim.holder: task.claim.state for task in stage.listed("claims")}
    assert at_work == dict.fromkeys((*story.AGENTS, story.STUCK_AGENT), "working")
    (stuck,) = (item.doing for item in stage.listed("inbox") if item.doing)
    assert (stuck.agent, stuck.state, stuck.times) == (story.STUCK_AGENT, "failing", 8)

    under_way = stage.person.run(detail.show, stage.task("double-charge").id)
    assert [(one.title, one.type) for one in under_way.documents] == [("Checkout", "spec")]
    (run,) = stage.person.run(detail.show, stage.task("coupons").id).verifications
    assert run.passed and run.commit != stage.task("coupons").commit
    heard = {
        rule.kind: rule.heard
        for rule in stage.person.run(heeding.rules, stage.task("coupons").id, ["shop/pricing.py"])
    }
    assert heard["decision"] == "yes"
    assert len(stage.listed("plans")) == len(story.EPICS)
    assert [one.headline for one in stage.person.run(review.stale).items] == [
        "Poll the provider for payment status"
    ]

    at_opening = {item.id: item.kind for item in stage.listed("inbox")}
    assert set(at_opening.values()) == {
        "failing",
        "question",
        "review",
        "proposal",
        "handoff",
        "decision",
        "contrary",
        "duplicate",
    }

    stage.play(seconds=70)
    crashed = stage.task("reserve").claim
    assert (crashed.holder, crashed.state) == ("codex-birch", "lapsed")
    assert stage.person.run(detail.show, stage.task("reserve").id).checkpoint is None
    assert stage.task("typos").branch == "amber/typos"  # handed off by gemini-coral

    stage.play(seconds=217)
    scripted = [job.key for job in story.JOBS.values() if job.steps or job.type == "epic"]
    left = {key: task.status for key in scripted if (task := stage.task(key)).status != "closed"}
    assert left == {
        "delivery-dates": "in_progress",
        "coupons": "review",
        "free-delivery": "review",
        "newsletter": "open",
    }
    assert not stage.task("reserve").branch.startswith("birch/")
    (picked_up,) = stage.person.run(detail.show, stage.task("reserve").id).notes
    assert "codex-birch was editing `shop/stock.py`, and that `pytest tests/test_stock.py`" in picked_up.text
    superseded = [d.choice for d in stage.listed("all decisions") if d.status == "superseded"]
    assert superseded == ["Poll the provider for payment status"]
    assert "SIMILARITY" in git(stage.project.repo, "show", "main:shop/search.py")
    assert git(stage.project.repo, "status", "--porcelain") == ""
    assert len(stage.listed("ready")) >= 4
    assert stage.listed("claims")
    assert stage.states == {"working", "waiting", "lapsed"}
    raised = {kind for item, kind in stage.raised.items() if item not in at_opening}
    # Two take a second machine, two wait from the opening, and the last takes an approval by the person.
    never = {"conflict", "redaction", "contrary", "duplicate", "unmerged"}
    assert raised == set(inbox.KINDS) - never - set(attention.TROUBLES)


def test_the_persons_word_reaches_the_agents(stage):
    person, coupons = stage.person, stage.task("coupons").id
    assert "+class Coupon" in person.run(changes.diff, coupons).text
    (asked,) = (item for item in stage.listed("inbox") if item.kind == "question")
    person.run(messages.answer, asked.id, "2")
    person.run(verdicts.reject, coupons, reason="It fails on the last day")

    stage.play(seconds=14)
    assert "Ask them to sign in first" in person.run(detail.show, asked.task).notes[-1].text
    assert stage.task("coupons").status == "review"
    assert "+        if today > self.last_day" in person.run(changes.diff, coupons).text
    assert not (stage.project.repo / "shop/coupons.py").exists()

    person.run(verdicts.approve, coupons)
    assert stage.task("newsletter").ready
    stage.play(seconds=14)
    assert not (stage.project.repo / "shop/coupons.py").exists()  # merging it is left to the person
    assert (coupons, "unmerged") in [(item.id, item.kind) for item in stage.listed("inbox")]
    assert stage.task("guests").status == "closed"


@pytest.mark.parametrize("keys", [("coupons", "free-delivery"), ("free-delivery", "coupons")])
def test_whichever_is_merged_second_settles_the_conflict(stage, keys):
    first, second = map(stage.task, keys)
    repo = stage.project.repo
    stage.person.run(verdicts.approve, first.id)
    git(repo, "merge", first.branch)
    git(repo, "worktree", "remove", stage.project.own_worktree(keys[0]))
    assert stage.person.run(landing.landing, second.id).conflicts == ("shop/pricing.py",)

    stage.person.run(verdicts.reject, second.id, reason="It conflicts")
    stage.play(seconds=14)
    assert stage.task(keys[1]).status == "review"
    assert stage.person.run(landing.landing, second.id).state == "clean"
    run = stage.person.run(detail.show, second.id).verifications[0]
    assert run.passed and "Ran 12 tests" in run.output


def test_an_agent_fixes_or_answers_each_comment(stage):
    person, task = stage.person, stage.task("coupons")
    asked = {
        "shop/coupons.py:25": "This is a day early",
        "shop/coupons.py:35": "No floats",
        "shop/coupons.py:48": "People type small letters",
        "shop/receipt.py:17": "Name the percentage",
        "poetry.lock": "Do we need this?",
    }
    for place, text in asked.items():
        person.run(comments.add, task.id, text, place)
    person.run(verdicts.reject, task.id, reason="See the comments")

    stage.play(seconds=14)
    answered = person.run(comments.in_diff, task.id)
    assert [len(one.replies) for one in answered] == [1] * 5
    assert [one.path for one in answered if one.status == "open"] == ["poetry.lock"]
    assert "+        # From review: Name the percentage" in person.run(changes.diff, task.id).text
    run = person.run(detail.show, task.id).verifications[0]
    assert run.passed and "Ran 13 tests" in run.output
    assert stage.task("coupons").status == "review"


def test_agents_give_way_to_the_person(stage):
    person = stage.person
    person.run(claims.claim, stage.task("double-charge").id, take=True)
    person.run(status.block, stage.task("vat").id, reason="Ask the accountant")
    person.run(status.close, [stage.task("typos").id])
    person.run(status.reopen, stage.task("carts").id)
    person.run(tasks.update, stage.task("carts").id, priority=0)
    own = person.run(tasks.create, "Paint the shed", priority=0)
    rule = person.run(knowledge.add_invariant, "Sheds are green")
    assert person.run(detail.show, rule.id).unheard_by

    stage.play(seconds=42)
    assert person.run(detail.show, rule.id).unheard_by == (story.STUCK_AGENT,)
    assert stage.task("double-charge").claim.holder == "dev"
    assert stage.task("vat").status == "blocked"
    assert "simulated" in person.run(lookup.task, own.id).reason
    assert "simulated" in stage.task("carts").reason

    person.run(status.unblock, stage.task("vat").id)
    stage.play(seconds=105)
    assert stage.task("vat").status == "closed"


def test_a_line_of_the_shop_has_a_whole_story(stage):
    [work] = stage.person.run(why.why, "shop/cart.py:2").tasks
    assert (work.record.id, work.certainty, work.approved_by) == (stage.task("carts").id, "certain", "dev")
    assert work.verification.passed and work.decisions.items[0].rejected
