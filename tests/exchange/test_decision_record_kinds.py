"""Decision records as people really keep them: in any markup, language and folder, and beside other files."""

from pathlib import Path

import pytest

from tests.exchange.exports import journal
from tests.exchange.markdown_files import nygard, save
from tests.exchange.test_decision_records import decisions, statuses
from waypost.exchange import adr
from waypost.exchange.adr import record, status
from waypost.operations import messages, undo, verdicts
from waypost.operations.imports import import_path
from waypost.views import listing


def read(tmp_path, text, name="adr/0001-x.md"):
    return record.read(save(tmp_path / name, text))


def standing_of(one):
    return status.Statuses([one], {}).status[one]


def questions(session):
    return [one for one in session.run(listing.page, "inbox").items if one.kind == "question"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.md",
            "---\ntitle: Bake at night\nstatus: rejected\n---\n## Summary\n\n## Decision\n\nOvens at two.\n",
        ),
        (
            "a.md",
            "# Bake at night\n\nStatus: rejected\n\n## Decision Outcome / Next Steps\n\nOvens at two.\n",
        ),
        (
            "a.md",
            "# Bake at night\n\n| | |\n|-|-|\n| Status | Rejected |\n| By | Us |\n\n"
            "## What\n\nOvens at two.\n",
        ),
        ("a.md", "# ADR 4: Bake at night\n\n- **Status:** Rejected\n- **Decision:** Ovens at two.\n"),
        ("a.adoc", "=\xa0Bake at night\n:status: rejected\n\n// a note\n== Decision\n\nOvens at two.\n"),
        ("a.adoc", "= Bake at night\n\n|===\n|Status\n|Rejected\n|===\n\n== Decision\n\nOvens at two.\n"),
        (
            "a.adoc",
            "= Bake at night\n\n|===\n|Status |Date\n\n|Rejected\n|2021-03-25\n|"
            "===\n\n== Decision\nOvens at two.",
        ),
        (
            "a.rst",
            "=====\nBake at night\n=====\n\nStatus\n======\n\n**Rejected**\n\n"
            "Decision\n========\n\nOvens at two.",
        ),
        (
            "a.rst",
            ".. _bake:\n\nBake at night\n####\n\n:Status: Rejected\n\nDecision\n~~~~~~~~\n\nOvens at two.\n",
        ),
        ("a.md", "# Bake at night\n\nEstado: Rechazada\n\n## Decisión\n\nOvens at two.\n"),
        ("a.md", "# Bake at night\n\n## Situação\n\nRejeitado\n\n## Decisão\n\nOvens at two.\n"),
        ("a.md", "# Bake at night\n\n## 1. Status\n\nAbgelehnt\n\n## 2. Entscheidung\n\nOvens at two.\n"),
        ("a.md", "# Bake at night\n\n* Statut : rejeté\n\n## Résultat de la décision\n\nOvens at two.\n"),
        ("a.md", "# Bake at night\n\n**状态**：已拒绝\n\n## 二、决策\n\nOvens at two.\n"),
        ("a.md", "# Bake at night\n\n## ステータス\n\n却下\n\n## 決定 (Decision)\n\nOvens at two.\n"),
    ],
)
def test_every_layout_and_language_gives_the_same_record(tmp_path, name, text):
    one = read(tmp_path, text, f"adr/{name}")
    assert (one.title, one.why, standing_of(one)) == ("Bake at night", "Ovens at two.", "not accepted")


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (
            "accepted",
            "Aceptado|✅ Aceita|Akzeptiert|Acceptée|已采纳|承認済み|2021-03-25 accepted|승인됨 (Accepted)",
        ),
        ("accepted", "Accepted\n\nThe old tins still fit, but they are marked\n`deprecated` and go in May."),
        (
            "accepted",
            "Accepted\n\nProposed by the night shift|Accepted, not yet implemented|Proposed → Accepted",
        ),
        ("not accepted", "No aceptado|Nicht akzeptiert|未承認|承認待ち|不採用|待批准|Brouillon"),
        ("ended", "Obsoleto|Veraltet|已废弃|廃止|Accepted\nDeprecated in favour of gas"),
        ("superseded", "Reemplazado por ADR-9|Ersetzt durch ADR-9|被 ADR-9 取代|Superseded by\nADR-9"),
        (
            "unknown",
            "On ice|Trialing|Nearly accepted|Proposed / Accepted / Rejected|Принято|Final call|決定保留|🟡",
        ),
    ],
)
def test_what_a_status_means(tmp_path, expected, texts):
    found = {text: standing_of(read(tmp_path, nygard("Bake", text))) for text in texts.split("|")}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("a.md", "# Gas\n\nStatus - Rejected"),
        ("a.md", "# [Rejected] Gas"),
        ("a.md", '+++\nstatus = "rejected"\n+++'),
        ("a.md", "# Gas\n\n<table><tr><td>Status</td><td>Rejected</td></tr></table>"),
        ("a.md", "# Gas\n\n## Context\n\nCold.\n\n## Details\n\nStatus: Rejected"),
        ("a.adoc", "= Gas\n:page-status: rejected"),
        ("a.rst", "Gas\n===\n\n.. list-table::\n\n   * - Status\n     - Rejected"),
        ("a.rst", "Gas\n===\n\n.. meta::\n   :status: rejected"),
        ("a.rst", "Gas\n===\n\n+--------+----------+\n| Status | Rejected |\n+--------+----------+"),
    ],
)
def test_a_status_in_an_odd_place_is_not_taken_for_none(tmp_path, name, head):
    one = read(tmp_path, f"{head}\n\nDecision: use gas.\n", name)
    assert standing_of(one) == "not accepted"


def test_the_reason_has_the_rationale_and_nothing_of_the_header(tmp_path):
    text = "# Bake\n\n| Status | Accepted |\n|-|-|\n| By | Us |\n\n## What\n\nAt two.\n\n"
    text += "## Why\n\nCheap power.\n"
    assert read(tmp_path, text).why == "At two.\nRationale: Cheap power."


@pytest.mark.parametrize(
    ("section", "rejected"),
    [
        ("## Alternatives\n\n### How to heat\n\n- Slowly\n\n### Comparison summary\n\nClose.", []),
        ("## Alternatives\n\n### Wood\n\nCons:\n\n- Smoke\n\n### Gas ovens\n\n### Pros", [["Wood", "Smoke"]]),
        ("## Options\n\n### Option 1: Wood\n\n### Option 2: Coal ✅\n\n### Costs", [["Wood", ""]]),
        ("## Options\n\n- Wood\n- Methane", []),
        ("## Alternatives\n\nWood lost for the following reasons:\n\n- Smoke", []),
        (
            "## Alternativas\n\n| Horno | Contras |\n|-|-|\n| **Metano** | - |\n| Leña | Humo |",
            [["Leña", "Humo"]],
        ),
        ("## Alternatives\n\n- Methane\n- Wood\n\n## Rejected options\n\n- Wood: smoke", [["Wood", "smoke"]]),
        (
            "## Alternatives\n\n- **Wood from\n  the yard** -- rejected: it\n  smokes",
            [["Wood from the yard", "it smokes"]],
        ),
        ("## Alternatives\n\n### Wood\n\n* ✅ Cheap\n* ❌ Smoke\n* ❌ Ash", [["Wood", "Smoke; Ash"]]),
        ("## Solution 1 : Wood\n\nSmoke\n\n## Solution 2 : Gas ovens\n\nClean", []),
        ("## Solution 1 : Wood\n\nSmoke\n\n## Solution 2 : Gas (chosen)\n\nClean", [["Wood", "Smoke"]]),
        ("## Alternatives\n\n- Later " + "we may look at it again, " * 8, []),
    ],
)
def test_only_real_options_that_lost_are_rejected(tmp_path, section, rejected):
    text = f"# Heat\n\n## Decision\n\nUse gas ovens instead of wood.\n\n{section}\n"
    assert read(tmp_path, text).rejected == rejected


@pytest.mark.parametrize(
    ("name", "title", "why"),
    [
        ("SHOP-ADR-0000-template.md", "Shop", "template"),
        ("blank.md", "Shop - decision record template", "template"),
        ("plantilla.md", "Horno", "template"),
        ("README.md", "Records", "index"),
    ],
)
def test_templates_and_indexes_are_left_out(tmp_path, name, title, why):
    with pytest.raises(record.NoRecord) as raised:
        read(tmp_path, nygard(title), f"adr/{name}")
    assert why in raised.value.why


def test_a_choice_against_something_does_not_reject_itself(tmp_path):
    options = "## Options\n\n- No chimney, only a vent in the wall\n- Chimney\n"
    one = read(tmp_path, f"# No chimney\n\n{options}\n## Decision\n\nNo chimney. It would leak.\n")
    assert one.rejected == [] and one.why.endswith("Considered: Chimney")


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("[Bake at night]", "Bake at night"),
        ("[short title of the problem]", "night baking"),
        ("7 Bake at night", "Bake at night"),
        ("3 ovens", "3 ovens"),
        ("Architecture Decision Record: Bake at night", "Bake at night"),
        ("Bakery - SHOP-ADR-0007 - Bake at night", "Bake at night"),
    ],
)
def test_what_a_template_leaves_in_a_title_is_dropped(tmp_path, heading, title):
    assert read(tmp_path, nygard(heading), "adr/0007-night-baking.md").title == title


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("# [Name it]\n\n## Decision\n\nWe chose [the option] here.\n", "template"),
        ("# Log\n\n" + nygard("Gas").replace("# ", "## ") + nygard("Rye").replace("# ", "## "), "several"),
    ],
)
def test_a_numbered_blank_or_a_log_is_no_record(tmp_path, text, why):
    with pytest.raises(record.NoRecord) as raised:
        read(tmp_path, text)
    assert why in raised.value.why


@pytest.mark.parametrize("chosen", ['_"2. Gas"_', "`(2)`", "2. Gas", "Option 2", "**Gas**"])
def test_the_chosen_option_may_be_given_by_its_number(tmp_path, chosen):
    options = "## Options\n\n1. Wood. It smokes\n2. Gas"
    text = f"# Heat\n\n{options}\n\n## Decision\n\nChosen option: {chosen}, because.\n"
    one = read(tmp_path, text + "\n## Alternatives\n\n- Coal\n- Wood\n")
    assert (one.title, one.rejected) == ("Heat: Gas", [["Wood", "It smokes"], ["Coal", ""]])


def test_the_verdict_on_an_option_is_not_the_decision(tmp_path):
    verdicts = "### Wood\n\n#### Decision\n\nRejected.\n\n### Gas\n\n#### Decision\n\nAccepted.\n"
    one = read(tmp_path, f"# Gas\n\nStatus: accepted\n\n## Context\n\nCold.\n\n{verdicts}")
    assert one.why.startswith("Context: Cold.")


def test_a_record_about_templates_or_in_a_folder_of_its_own_is_a_record(tmp_path):
    assert read(tmp_path, nygard("Receipt template"), "adr/0007-receipt-template.md").is_evident
    assert read(tmp_path, nygard("Decision record template"), "adr/0009-rye-flour.md").title == "rye flour"
    assert read(tmp_path, nygard("Ovens"), "adr/0008-ovens/README.md").title == "Ovens"


def test_a_folder_of_any_name_is_recognised_only_by_its_records(tmp_path):
    save(tmp_path / "a/designs/SHOP-ADR-0001-ovens.md", nygard("Ovens"))
    save(tmp_path / "a/papers/ovens.md", nygard("Ovens"))
    save(
        tmp_path / "a/tasks/task-1 - Knead.md",
        "---\nid: task-1\nstatus: Done\n---\n## Decision\n\nBy hand.\n",
    )
    save(tmp_path / "a/guide/01-start.md", "# Start\n\nStatus: final\n\n## Summary\n\nLight the oven.\n")
    save(
        tmp_path / "a/minutes/2021-03-25.md", "# Monday\n\n## Context\n\nCold.\n\n## Decisions\n\nBuy coal.\n"
    )
    found = {folder.name for folder in (tmp_path / "a").iterdir() if adr.locate(folder)}
    assert found == {"designs", "papers"}


def test_an_unknown_status_is_put_to_the_person_and_binds_only_once_they_say_so(person, agent):
    save("adr/0001-gas.md", nygard("Gas"))
    save("adr/0002-wood.md", nygard("Wood", "On trial\n\nSupersedes ADR-1"))
    save("adr/0003-rye.md", nygard("Rye", "**On trial** (2021-04-01)"))
    person.run(import_path, "adr")
    (asked,) = questions(person)
    assert '"on trial"' in asked.title and statuses(person) == {"Gas": "standing"}
    agent("ada").run(messages.answer, asked.id, "accepted")
    (asked,) = questions(person)
    assert statuses(person) == {"Gas": "standing"}
    person.run(verdicts.reject, asked.id)
    person.run(import_path, "adr")
    (asked,) = questions(person)
    person.run(messages.answer, asked.id, "1")
    assert statuses(person) == {"Gas": "superseded", "Wood": "standing", "Rye": "standing"}
    assert questions(person) == []
    person.run(import_path, save("adr/0003-rye.md", nygard("Rye", "Paused"), day=2))
    assert statuses(person)["Rye"] == "withdrawn" and len(questions(person)) == 1


def test_an_answer_brings_in_only_its_own_records_and_one_undo_takes_both_back(person):
    save("adr/0001-wood.md", nygard("Wood", "On trial"))
    person.run(import_path, "adr")
    save("adr/0002-gas.md", nygard("Gas"))
    (asked,) = questions(person)
    person.run(messages.answer, asked.id, "accepted")
    assert statuses(person) == {"Wood": "standing"}
    person.run(undo.undo)
    assert statuses(person) == {} and len(questions(person)) == 1
    person.run(messages.answer, asked.id, "not accepted")
    assert statuses(person) == {"Wood": "withdrawn"}
    assert person.run(import_path, "adr").decisions.unchanged == 1


def test_an_answer_is_kept_when_its_files_have_gone(person):
    save("adr/0001-wood.md", nygard("Wood", "On trial"))
    person.run(import_path, "adr")
    Path("adr").rename("decisions")
    person.run(messages.answer, questions(person)[0].id, "accepted")
    assert statuses(person) == {}
    person.run(import_path, "decisions")
    assert statuses(person) == {"Wood": "standing"}


def test_a_renamed_file_is_the_same_record(person):
    save("adr/0001-gas.md", nygard("Gas"))
    person.run(import_path, "adr")
    first = decisions(person)["Gas"].id
    Path("adr/0001-gas.md").rename("adr/0004-gas-ovens.md")
    Path("adr").rename("decisions")
    assert person.run(import_path, "decisions").decisions.updated == 1
    before = journal(person)
    person.run(import_path, "decisions")
    assert journal(person) == before
    save("adr/0001-gas.md", nygard("Coal"))
    person.run(import_path, "adr")
    found = decisions(person)
    assert found.keys() == {"Gas", "Coal"} and found["Gas"].id == first
    assert found["Gas"].why.endswith("decisions/0004-gas-ovens.md")


@pytest.mark.parametrize(
    ("options", "decision", "rejected"),
    [
        ("- **A — Gas oven**\n- **B — Wood oven**", "Chosen: Option B.", ["Gas oven"]),
        ("- Gas (mains)\n- Heat pump\n- Coal", 'Chosen option: "Gas" and a heat pump.', ["Coal"]),
        ("- Gas oven\n- Wood oven", "The gas oven is too dear, so we burn logs.", []),
        ("- Option 1: Gas (recommended)\n- Option 2: Wood\n- Option 3: Coal", "We take option 2.", ["Coal"]),
    ],
)
def test_the_option_that_won_is_never_listed_as_rejected(tmp_path, options, decision, rejected):
    one = read(tmp_path, f"# Heat\n\n## Options\n\n{options}\n\n## Decision\n\n{decision}\n")
    assert [name for name, _ in one.rejected] == rejected


def test_a_doubled_colon_stays_out_of_the_title(tmp_path):
    text = "# Heat\n\n## Decision\n\n**Chosen option:**: Gas, because it is clean.\n"
    assert read(tmp_path, text).title == "Heat: Gas"
