"""Importing decision records."""

from datetime import date

import pytest

from tests.exchange.exports import export, issue, journal, remarks
from tests.exchange.markdown_files import MADR, nygard, save
from tests.support import commit, git
from waypost.errors import BadInput
from waypost.exchange.adr import dates
from waypost.operations.imports import import_path
from waypost.session import Session
from waypost.views import listing


def decisions(session):
    return {one.choice: one for one in session.run(listing.page, "all decisions").items}


def statuses(session):
    return {choice: one.status for choice, one in decisions(session).items()}


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-16", "\r\n")])
def test_madr_keeps_its_date_choice_and_options(person, encoding, newline):
    save("docs/decisions/0001-queue.md", MADR.replace("\n", newline), encoding=encoding)
    save("docs/decisions/adr-template.md", MADR)
    save("docs/decisions/0000-blank.md", nygard("{short title}"))
    save("docs/decisions/log.md", "# Log\n\n- [Queue](0001-queue.md)\n")
    assert person.run(import_path, ".", dry_run=True).decisions.new == 1
    assert decisions(person) == {}
    assert len(person.run(import_path, ".").passed_over) == 3
    (one,) = decisions(person).values()
    assert (one.choice, one.created_at.date()) == ("Job queue: A Postgres table", date(2021, 3, 25))
    assert one.why.startswith("Chosen option") and "Receipts are sent late." in one.why
    assert [(o.option, o.why) for o in one.rejected] == [
        ("Redis", "it is one more server"),
        ("Cron", "too coarse"),
    ]


def test_only_accepted_records_stand(person):
    binding = [
        "Accepted",
        "**Approved** on 2021-04-01",
        "Proposed\n\nAccepted",
        "Partly superseded by ADR-90",
    ]
    others = [
        "Proposed",
        "Rejected\n\nDecided against it.\n\nAmended by ADR-90",
        "Not accepted",
        "~~Accepted~~ Deprecated",
        "Accepted, but since\nsuperseded by ADR-90",
        "Superseded by ADR-90",
    ]
    for number, status in enumerate(binding + others, 1):
        save(f"adr/{number:04}-x.md", nygard(f"{number}. Choice {number}", status))
    person.run(import_path, "adr")
    found = statuses(person)
    assert [found[f"Choice {n}"] for n in range(1, 11)] == ["standing"] * 4 + ["withdrawn"] * 6


@pytest.mark.parametrize(
    "head",
    [
        "* Status: rejected\n* Date: 2021-03-25",
        "**Status:** Rejected  \n**Date**: March 25th, 2021",
        "| Status | Date |\n|---|---|\n| Rejected | 25/03/2021 |",
        "| Field | Value |\n|---|---|\n| **Status** | Rejected |\n| Date | 25.3.21 |",
        "## Status: Rejected\n\n## Date\n\n25 Mar 2021",
        "**Status:** Rejected | **Date:** 2021-03-25",
        "Date: 2021-03-25 · Status: Rejected",
        "**Status**\n\nRejected\n\n**Date**\n\n2021-03-25",
    ],
)
def test_status_and_date_are_found_wherever_people_put_them(person, head):
    person.run(import_path, save("adr/1-x.md", f"# ADR-001: Kafka\n\n{head}\n\n## Decision\n\nUse it.\n"))
    one = decisions(person)["Kafka"]
    assert (one.status, one.created_at.date()) == ("withdrawn", date(2021, 3, 25))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Superseded by [2. New](0002-new.md)", "Accepted", ("superseded", "standing")),
        ("Accepted", "Accepted\n\nSupersedes ADR-0001", ("superseded", "standing")),
        ("Accepted", "Proposed\n\nSupersedes ADR-0001", ("standing", "withdrawn")),
        ("Superceded by 2", "Deprecated", ("withdrawn", "withdrawn")),
    ],
)
def test_supersession_is_read_from_either_side_even_for_one_file(person, old, new, expected):
    save("adr/0002-new.md", nygard("2. New", new))
    save("adr/0003-other.md", nygard("3. Other"))
    person.run(import_path, save("adr/0001-old.md", nygard("1. Old", old)))
    assert statuses(person) == dict(zip(("Old", "New"), expected, strict=True))


def test_an_edited_record_is_updated_and_an_older_copy_changes_nothing(person):
    for day, status, expected in [
        (1, "Proposed", "withdrawn"),
        (3, "Accepted", "standing"),
        (2, "Rejected", "standing"),
        (4, "Deprecated", "withdrawn"),
    ]:
        person.run(import_path, save("adr/0001-x.md", nygard("Kafka", status), day))
        assert statuses(person) == {"Kafka": expected}
    before = journal(person)
    person.run(import_path, save("adr/0001-x.md", nygard("Kafka", "Deprecated"), 5))
    assert journal(person) == before


def test_two_clones_make_the_same_events(person, repo, clock):
    commit(repo, {"0001-queue.md": MADR, "AGENTS.md": "- Use uv\n"})
    git(repo.parent, "clone", repo, "other")
    with Session.create(repo.parent / "other", clock=clock) as other:
        made = []
        for session in (person, other):
            before = set(journal(session))
            session.run(import_path, ".")
            session.run(import_path, "AGENTS.md")
            made.append(set(journal(session)) - before)
    assert made[0] == made[1] and len(made[0]) == 3  # the old decision also leaves the Inbox


def test_a_date_that_could_be_two_days_is_reported_until_a_neighbour_settles_it(person):
    save("adr/0001-x.md", nygard("Kafka", date="01/02/2021"))
    assert remarks(person.run(import_path, "adr"))["unclear_date"] == ["0001-x.md: 01/02/2021"]
    save("adr/0002-y.md", nygard("Redis", date="25/02/2021"))
    person.run(import_path, "adr")
    assert decisions(person)["Kafka"].created_at.date() == date(2021, 2, 1)


def test_spellings_of_a_day():
    spellings = (
        "2021/9/5|20210905|2021-09-05T23:00:00-08:00|5.9.2021|Sun, 5 Sept 2021 10:00|05-Sep-21|2021年9月5日"
    )
    assert {dates.read(text) for text in spellings.split("|")} == {date(2021, 9, 5)}
    assert {dates.read(text) for text in ("YYYY-MM-DD", "2021-02-30", "soon")} == {None}


def test_a_project_with_beads_means_beads_and_other_markdown_is_refused(person):
    save("docs/adr/0001-x.md", MADR)
    export(issue("bd-1"), name=".beads/issues.jsonl")
    assert person.run(import_path, ".").format == "beads"
    with pytest.raises(BadInput, match=r"notes\.md"):
        person.run(import_path, save("notes.md", "# Notes\n\nHello.\n"))


def test_a_long_record_gives_a_short_reason_and_no_option_is_called_rejected_on_a_guess(person):
    text = MADR.replace('Chosen option: "A Postgres table"', "We keep it simple").replace(
        "late.", "late. " * 900
    )
    person.run(import_path, save("adr/0001-queue.md", text.replace("Considered ", "Considered\xa0")))
    one = decisions(person)["Job queue"]
    assert one.why.endswith("…\nConsidered: Redis; A Postgres table; Cron\nFull record: adr/0001-queue.md")
    assert len(one.why) < 500 and one.rejected == ()


def test_colour_codes_hide_neither_title_nor_status(person):
    save("adr/0001-a.md", "\x1b[1;32m" + nygard("Use \x1b[4mcents\x1b(B\x1b[m", "\x1b[31mRejected\x1b[0m"))
    person.run(import_path, "adr")
    assert statuses(person) == {"Use cents": "withdrawn"}
