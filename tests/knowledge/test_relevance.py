import pytest

from tests.benchmarks.recall import decided, recalls
from waypost.briefing.prime import on_claim, prime
from waypost.db import search_index
from waypost.db.events import element_changes
from waypost.db.tables import DecisionRow, MemoryRow
from waypost.knowledge.relevance import rank
from waypost.operations import knowledge, tasks
from waypost.views.detail import show
from waypost.views.search import search


def ranked(session, *text, **asked):
    return session.run(lambda call: rank(call, *text, **asked))


def decide(session, choice, **details):
    return session.run(knowledge.decide, choice, why="Because", **details).id


def many(session, count, fields, table=DecisionRow):
    def write(call):
        with call.writing():
            for number in range(count):
                call.emit(table, f"wp-many{number}", "decide", fields(number))

    session.run(write)


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Retries are jittered", "retry jittering"),
        ("Call parseHTTPHeader once", "http headers"),
        ("The header is parsed once", "fix parseHeader"),
        ("金额用整数保存", "修改订单金额的显示"),
        ("パスワードはハッシュ化する", "新しいパスワードの画面"),
        ("비밀번호는 해시로 저장한다", "새 비밀번호를 입력"),
    ],
)
def test_other_forms_of_a_word_match(person, stored, asked):
    wanted, _ = decide(person, stored), decide(person, "Ship on Mondays")
    assert [one.id for one in ranked(person, asked)] == [wanted]


@pytest.mark.parametrize("word", ["migration", "running", "keyboard", "deployment", "policies"])
def test_stemming_leaves_every_prefix_of_a_word_findable(person, word):
    decide(person, f"The {word}")
    assert [word[:end] for end in range(2, len(word) + 1) if not person.run(search, word[:end]).total] == []


def test_a_match_gives_its_reasons(person):
    task = person.run(tasks.create, "Invoice rounding", paths=["src/billing/vat.py"])
    decide(person, "Invoices hold cents", task=task.id, paths=["src/billing"], when="rounding a price")
    assert ranked(person, tasks=[task])[0].reasons == (
        "made on this task",
        "path: src/billing",
        "when: rounding",
        "words: invoice",
        "a person wrote or approved it",
    )


@pytest.mark.parametrize("others", [0, 400])
def test_a_clear_match_is_told_from_a_weak_one_in_a_store_of_any_size(person, others):
    decide(person, "Webhook signatures cover the raw body")
    many(person, others, lambda n: {"choice": f"Topic{n} is settled"})
    assert ranked(person, "verify the webhook signature")[0].is_clear
    assert not ranked(person, "put a picture in the email body")[0].is_clear


def test_an_old_record_on_a_rare_path_beats_many_newer_on_a_common_one(person):
    old = decide(person, "Keep amounts as integers", paths=["src/billing/**"])
    many(person, 310, lambda n: {"choice": f"Topic{n}"} | element_changes("paths", (), ["README.md"]))
    first, second = ranked(person, paths=["README.md", "src/billing/vat.py"], limit=2)
    assert (first.id, second.paths) == (old, ("README.md",))


def test_superseded_records_do_not_crowd_out_one_in_force(person):
    wanted = decide(person, "A long and winding rule that mentions the cache once")
    many(person, 200, lambda n: {"choice": "Cache" if n < 199 else "None", "supersedes": f"wp-many{n - 1}"})
    assert [one.id for one in ranked(person, "cache", limit=3)] == [wanted]


def test_a_persons_record_outranks_an_agents_newer_one(person, agent):
    theirs = decide(person, "Sessions expire hourly")
    decide(agent("amber"), "Sessions expire daily")
    assert ranked(person, "expire sessions")[0].id == theirs


def test_a_claim_has_a_few_in_full_then_lines_and_nothing_unrelated(person, agent):
    unrelated = decide(person, "Ship on Mondays")
    many(person, 30, lambda n: {"choice": f"Webhook signature rule {n}", "why": "Reason " * 30})
    task = person.run(tasks.create, "Check the webhook signature").id
    briefed = agent("amber").run(on_claim, task, "Claimed")
    lines = briefed.briefing.sections["decisions"].items
    whole = [line.id for line in lines if "Why:" in line.text]
    assert len(lines) == 30
    assert 3 <= len(whole) <= 6
    assert list(briefed.receipt.records) == whole == [line.id for line in lines[: len(whole)]]
    assert all(line.reasons == ("words: webhook, signature",) for line in lines)
    assert unrelated not in briefed.briefing.text


def test_with_no_task_the_persons_come_first_and_the_newest_do_not_fill_the_budget(person, agent):
    person.run(knowledge.remember, "Tests need Docker", key="docker")
    many(agent("birch"), 100, lambda n: {"text": f"Fact {n} " * 10}, MemoryRow)
    lines = agent("amber").run(prime).briefing.sections["memories"].items
    assert (lines[0].id, len(lines)) == ("docker", 8)


def test_a_detail_lists_the_records_on_its_subject(person):
    one = decide(person, "Webhook signatures cover the raw body", paths=["src"])
    decide(person, "Ship on Mondays", paths=["src"])
    person.run(knowledge.remember, "The proxy strips webhook signatures", key="proxy")
    assert [other.id for other in person.run(show, one).related] == ["proxy"]


def test_the_benchmark_counts_what_a_claim_names(repo):
    decisions = [{"id": "a", "choice": "Keep cents", "paths": ["pay"]}, {"id": "b", "choice": "Tax is last"}]
    asked = [{"title": "Add tax", "paths": ["pay/vat.py"], "relevant": ["a", "b"]}]
    assert dict(recalls(repo, decided(repo, decisions, with_when=False), asked)) == {False: [0.5], True: [1]}


def test_the_quick_size_of_the_index_follows_additions_edits_and_removals(person):
    def sizes(call):
        return {size(call.store, "knowledge") for size in (search_index.size, search_index.quick_size)}

    def fill(call):
        with call.writing():
            for number in range(130):  # more than one byte can count
                call.emit(MemoryRow, f"key-{number}", "remember", {"text": "A fact"})

    assert person.run(sizes) == {0}
    person.run(fill)
    person.run(knowledge.remember, "Another fact", key="key-1")
    person.run(knowledge.forget, "key-2")
    assert person.run(sizes) == {129}
