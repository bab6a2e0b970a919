"""Search, the journal and the roster."""

import pytest

from waypost.operations import claims, knowledge, messages, status, tasks
from waypost.views import activity, highlights, roster, search
from waypost.views.activity import ActivityFilter


def titles(session, query):
    return [hit.title for hit in session.run(search.search, query).items]


def test_any_text_is_a_query(person):
    title = "don't use a/b in c++, NOT ever"
    person.run(tasks.create, title)
    for query in ("don't", "a/b", "c++", "NOT", '"use'):
        assert titles(person, query) == [title], query
    for query in ("", '"', "*", "(", "title:x", "a OR zz", "NEAR(", "\0", "\ud800", "%", "-"):
        assert titles(person, query) == [], query


@pytest.mark.parametrize(
    ("title", "query", "lit"),
    [
        ("Un Café noir", "CAFE", "Café"),
        ("resume it", "résumé", "resume"),
        ("修复登录页面错误", "登录", "登录"),
    ],
)
def test_accents_case_and_parts_of_cjk_match_and_are_highlighted(person, title, query, lit):
    person.run(tasks.create, title)
    assert titles(person, query) == [title]
    assert [title[start:stop] for start, stop in highlights.spans(title, (query,))] == [lit]


def test_every_kind_is_found_titles_first_and_terms_keep_to_tasks(person):
    mention = person.run(tasks.create, "Other", description="padding " * 60 + "the cookie jar").id
    named = person.run(tasks.create, "Cookie flags", labels=["auth"], priority=1).id
    person.run(messages.note, mention, "cookie note")
    person.run(knowledge.remember, "cookie memory", key="jar")
    person.run(knowledge.decide, "Keep it", why="cookie")
    hits = person.run(search.search, "cook").items
    order = [hit.id for hit in hits]
    assert {hit.kind for hit in hits} == {"task", "note", "memory", "decision"}
    assert order.index(named) < order.index(mention)
    assert "cookie jar" in hits[order.index(mention)].snippet
    assert titles(person, "cookie label:auth p1") == titles(person, named) == ["Cookie flags"]
    assert person.run(search.ids_among, ["well-known", named, mention]) == (named, mention)


def test_the_journal_is_filtered_by_what_the_screen_shows(person, agent):
    task = person.run(tasks.create, "Passkey login").id
    person.run(tasks.create, "Other")
    amber = agent("claude-amber")
    amber.run(claims.claim, task)
    amber.run(messages.note, task, "hello")
    amber.run(status.close, [task])

    def actions(text):
        return [entry.action for entry in person.run(activity.page, ActivityFilter.parse(text)).items]

    assert actions("by:AMB") == ["close", "note", "claim"]
    assert actions("kind:no") == ["note"]
    assert actions("closed passkey") == ["close"]
    assert actions(f"task:{task}") == actions("task:passkey") == ["close", "note", "claim", "create"]
    assert actions("'; %") == []


def test_the_place_last_looked_never_goes_back(person):
    person.run(activity.mark_looked, 5)
    person.run(activity.mark_looked, 3)
    assert person.run(activity.last_looked) == 5


def test_the_roster_has_each_agent_with_its_claims(person, agent, clock):
    first, second = (person.run(tasks.create, title).id for title in "ab")
    agent("claude-amber").run(claims.claim, first)
    clock.advance(days=1)
    agent("codex-birch").run(claims.claim, second)
    members = person.run(roster.roster).items
    assert [(one.name, one.state, one.hooked, [task.id for task in one.claims]) for one in members] == [
        ("codex-birch", "working", False, [second]),
        ("claude-amber", "lapsed", False, [first]),
    ]
