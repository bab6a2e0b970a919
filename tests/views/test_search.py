"""Search by questions, forms of words, paths and ids."""

import pytest

from waypost.operations import knowledge, queries, tasks
from waypost.views import highlights, search


def found(session, query, limit=20, **options):
    return [(hit.id, hit.partial) for hit in session.run(queries.search, query, limit, **options).items]


def decided(session, choice, why="It is simple", **details):
    return session.run(knowledge.decide, choice, why=why, **details).id


def test_a_question_finds_every_word_first_then_partial_matches(person):
    whole = decided(person, "One hour", "A stolen session expired too late")
    some = decided(person, "Keep sessions in Postgres")
    decided(person, "Why do we do the thing")
    assert found(person, "Why don't the sessions expire?") == [(whole, False), (some, True)]
    assert found(person, "why do zebras gallop?") == found(person, "wp-zzzzzz") == []


def test_a_title_with_the_filler_too_comes_first(person):
    add, fix = (person.run(tasks.create, title).id for title in ("Add login", "Fix login"))
    assert found(person, "add login") == [(add, False), (fix, False)]
    assert found(person, "fix") == [(fix, False)]


@pytest.mark.parametrize(
    ("title", "query", "lit"),
    [
        ("Retried the migrations", "retry migrating", ["Retried", "migrations"]),
        ("Stop running it", "why the runs?", ["running"]),
        ("Fix parseHTTPHeaders", "header parsing", ["parse", "Headers"]),
        ("Fix parse_http_header", "parseHttpHeader", ["parse", "http", "header"]),
        ("The keyboard", "key", ["key"]),
        ("로그인을 고치다", "로그인", ["로그인"]),
    ],
)
def test_forms_of_a_word_match_and_are_highlighted(person, title, query, lit):
    task = person.run(tasks.create, title).id
    assert found(person, query) == [(task, False)]
    assert [title[start:stop] for start, stop in highlights.spans(title, query.split())] == lit


def test_every_start_of_a_word_finds_it_while_it_is_typed(person):
    task = person.run(tasks.create, "Docker migrations").id
    for typed in ("Docker migrations"[:end] for end in range(2, 18) if end != 8):
        assert found(person, typed, is_finished=False) == [(task, False)], typed


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("部署之前先备份数据库", "怎么备份数据库"),
        ("決済は再試行しない", "なぜ決済を再試行"),
        ("배포 전에 백업한다", "백업을 언제"),
    ],
)
def test_a_question_in_an_unspaced_script_finds_its_answer(person, text, question):
    made = decided(person, text)
    assert found(person, question) == [(made, True)]
    assert highlights.spans(text, question.split())


def test_a_file_finds_what_covers_it_and_the_tasks_that_name_it(person, repo):
    broad = decided(person, "Hash secrets", paths=["src/**"])
    close = decided(person, "Limit attempts", paths=["src/auth/*.py"])
    decided(person, "Elsewhere", paths=["src/auth/*.js"])
    task = person.run(tasks.create, "Tidy", paths=["src/auth/login.py"]).id
    for file in ("src/auth/login.py", "./src/auth/login.py:12", f"{repo}/src/auth/login.py"):
        assert found(person, file) == [(close, False), (broad, False), (task, False)]
    assert found(person, "which secrets in src/auth/login.py?")[0] == (broad, False)
    assert found(person, "src/auth/login.py", kind="task") == [(task, False)]


def test_an_id_or_its_start_finds_the_record_before_its_mentions(person):
    made = decided(person, "Keep cents")
    mention = person.run(tasks.create, "Other", description=f"See {made}").id
    for typed in (made, made[3:], made[:8], f"({made})?"):
        assert found(person, typed) == [(made, False), (mention, False)], typed
    assert found(person, f"{made} zebra")[0] == (made, True)


def test_the_snippet_is_where_the_most_words_are(person):
    decided(person, "One", "Tokens. " + "padding " * 40 + "A token is refreshed daily.", when="logging out")
    assert "token is refreshed" in person.run(queries.search, "refreshing tokens").items[0].snippet
    assert "When: logging out" in person.run(queries.search, "log").items[0].snippet


@pytest.mark.parametrize("options", [{}, {"kind": "task"}])
@pytest.mark.parametrize(("query", "total"), [("cache", 24), ("cache even", 20), ("cache p1 zebra", 12)])
def test_the_total_is_what_no_limit_shows(person, monkeypatch, query, total, options):
    monkeypatch.setattr(search, "_RANKED", 20 if query == "cache" else 400)
    for number in range(24):
        person.run(tasks.create, "Cache odd" if number % 2 else "Cache even", priority=number % 2)
    everything = found(person, query, 0, **options)
    assert person.run(queries.search, query, 3, **options).total == len(set(everything)) == total


def test_mentions_are_counted_when_titles_fill_the_page(person):
    titled = {person.run(tasks.create, f"Cache {number}").id for number in range(21)}
    mention = person.run(tasks.create, "Other", description="cache cache cache").id
    page = person.run(queries.search, "cache", 20)
    assert (page.total, len(page.items)) == (22, 20)
    assert {hit.id for hit in page.items} < titled
    assert person.run(queries.search, "cache", 22).items[-1].id == mention
