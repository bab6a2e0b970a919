"""A record has the same sections in text and in the workstation, and an action is told once."""

from waypost.briefing.prime import prime
from waypost.operations import claims, handoffs, knowledge, queries, reviews
from waypost.render.detail import detail as as_text
from waypost.render.detail import sheet
from waypost.render.paint import finish
from waypost.views import activity, detail
from waypost.views.activity import ActivityFilter
from waypost_tui.drawing.details import describe


def test_text_and_the_pane_have_the_same_headings_in_the_same_order(person, agent, add):
    task = add("Backfill", acceptance=["Rows match"], prompt="Go")
    agent("amber").run(claims.claim, task)
    agent("amber").run(handoffs.hand_off, task, done="Half", next="The rest")
    add("Part", parent=task)
    shown, now = person.run(detail.show, task), person.now()
    drawn = [part.body[0][0] for part in describe(shown, now) if part.body and part.body[0][1] == "heading"]
    printed = [block.split("\n")[0].split("  ")[0] for block in finish(as_text(shown, now)).split("\n\n")[1:]]
    assert drawn == [*filter(None, printed)] == ["Handoff", "Acceptance", "Prompt", "Children", "History"]


def test_a_lapsed_task_has_one_colour_in_its_detail_and_in_its_parents(person, agent, add, clock):
    plan = add("Plan", type="epic")
    task = add("Step", parent=plan)
    agent("amber").run(claims.claim, task)
    clock.advance(hours=2)
    own, parents = (sheet(person.run(detail.show, one), person.now()) for one in (task, plan))
    marks = [line.mark for part in (*own.sections, *parents.sections) for line in part.lines]
    assert own.facts[0] == ("lapsed", "error")
    assert marks.count(("!", "error")) == 2


def test_activity_and_a_detail_tell_each_action_once(person, agent, add):
    task, amber, everything = add("Ship"), agent("amber"), ActivityFilter()
    amber.run(claims.claim, task)
    amber.run(handoffs.hand_off, task, done="Half", next="The rest")
    assert person.run(activity.page, everything).total == 3
    person.run(reviews.send_back, task, reason="Finish it")
    amber.run(handoffs.submit, task, done="All")
    told = ["submission", "rejection", "handoff", "claim", "create"]
    page = agent("birch").run(activity.page, everything)
    assert ([one.action for one in page.items], page.total) == (told, 5)
    shown = finish(as_text(person.run(queries.show, task), person.now()))
    assert len(shown.partition("History\n")[2].splitlines()) == 5
    for place, action in enumerate(told):
        (entry,) = person.run(activity.browse, everything).items(1, place)
        assert entry.action == action
        assert person.run(activity.browse, everything).newer(entry.seq) == place
    for words, total in (("submitted", 1), ("sent", 1), ("by:amber", 3), ("kind:task", 5)):
        assert person.run(activity.page, ActivityFilter.parse(words)).total == total


def test_a_briefing_is_worded_by_its_door_and_counts_in_the_singular(person, agent, add):
    add("Ship")
    person.run(knowledge.decide, "Keep " + "it " * 60, why="Because " * 100)
    amber = agent("amber")
    assert "1 decision (waypost decisions)" in amber.run(prime, budget=300).briefing.text
    amber.wording = lambda hint: None if hint.operation == "decisions" else f"{hint.operation}()"
    assert "1 decision." in amber.run(prime, budget=300).briefing.text.replace(";", ".")
    whole = amber.run(prime).briefing.text
    assert "- Before you start: claim()" in whole
    assert "waypost " not in whole
