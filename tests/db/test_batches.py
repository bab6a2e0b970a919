"""Events give the same store however they are batched, and a long job holds only a step of them."""

import io
import random
import tracemalloc

import pytest

from tests.benchmarks.workload import Generator
from tests.db.clones import clone, foreign_line
from tests.exchange.exports import edge, export, issue
from tests.support import Clock
from waypost.db import audit, journal, loops, schema
from waypost.errors import BadInput
from waypost.exchange import ingest
from waypost.operations import imports, tasks
from waypost.system import textfile
from waypost.views import search
from waypost.work import cycles

START = 1_800_000_000


def words(copy):
    """Each word of the search index, with the record and the place that it is in."""
    copy.store.sql(
        "CREATE VIRTUAL TABLE IF NOT EXISTS temp.words USING fts5vocab(main, search_work, instance)"
    )
    query = "SELECT term, record, col, offset FROM words LEFT JOIN search_entries ON id = doc"
    return set(copy.store.sql(query))


def test_a_bulk_load_equals_a_rebuild_and_one_event_at_a_time(monkeypatch):
    lines = [
        *Generator(40).lines(),
        foreign_line("task", "nul\0id", {"title": "First"}),
        foreign_line("task", "nul\0id", {"title": "Second"}, clock=2),
        foreign_line("task", "up", {"title": "Up", "parent": "down"}),
        foreign_line("task", "down", {"title": "Down", "parent": "up"}),
        foreign_line("task", "up", {"description": "Rewritten"}, clock=2),
    ]
    shuffled = random.Random(1).sample(lines * 2, len(lines) * 2)
    with clone(Clock(START)) as whole, clone(Clock(START)) as stepped, clone(Clock(START)) as single:
        assert whole.receive(*shuffled) == len(lines)
        monkeypatch.setattr(journal, "_STEP", 7)
        stepped.receive(*shuffled)
        for line in lines:
            single.receive(line)
        assert whole.tables() == stepped.tables() == single.tables() == whole.rebuilt()
        with whole.store.writing():
            schema.create_missing(whole.store, with_search=True)
        journal.rebuild(whole.store)
        assert words(whole) == words(stepped) == words(single) != set()


def test_the_words_of_a_damaged_row_stay_out_of_a_search():
    with clone(Clock(START)) as copy:
        task = copy.run(tasks.create, "Round invoices").id
        copy.store.sql("UPDATE tasks SET title = 'Other'")
        copy.run(tasks.update, task, title="Print receipts")
        assert not copy.run(search.search, "invoices").items
        assert not audit.is_search_sound(copy.store)


def test_a_large_arrival_is_sifted_for_loops(monkeypatch):
    monkeypatch.setattr(ingest, "_FEW", 0)
    lines = [foreign_line("task", name, {"title": name}) for name in "abcd"]
    lines.append(foreign_line("task", "e", {"title": "e", "parent": "c"}))
    for source, target in ("ab", "bc", "ce", "cd"):
        fields = {"source": source, "type": "blocks", "target": target}
        lines.append(foreign_line("link", f"{source} blocks {target}", fields))
    with clone(Clock(START)) as copy:
        copy.run(ingest.take, lines)
        assert sorted(loops.in_store(copy.store)) == ["c", "e"]
        assert [{edge.task for edge in loop} for loop in copy.run(cycles.open_cycles)] == [{"c", "e"}]


def test_an_import_holds_only_a_step_in_memory(person, monkeypatch):
    monkeypatch.setattr(journal, "_STEP_SIZE", 50_000)
    monkeypatch.setattr(journal, "_STEPS_AHEAD", 1)
    monkeypatch.setattr(textfile, "_BLOCK", 50_000)
    monkeypatch.setattr("waypost.exchange.undoing._PAGE", 2)
    person.run(imports.import_path, export(issue("bd-warm")))  # so that everything is loaded
    text = f"Far{' ' * 40_000}apart"
    many = [issue(f"bd-{n}", description=text, dependencies=[edge(f"bd-{n + 1}")]) for n in range(80)]
    path = export(*many, name=".beads/issues.jsonl")
    tracemalloc.start()
    try:
        assert person.run(imports.import_path, path, format="beads").tasks.new == len(many)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(many) * len(text) / 2
    assert person.run(imports.undo_import).fields["taken_back"] == 2 * len(many)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("block", [4, 5, 7])
def test_text_reads_alike_wherever_its_blocks_end(monkeypatch, encoding, block):
    monkeypatch.setattr(textfile, "_BLOCK", block)
    data = "é\r\n🌲\r\r\nb\r\rc\r".encode(encoding)
    assert textfile.read_stream(io.BytesIO(data), "it", 1000) == "é\n🌲\nb\n\nc\n"
    with pytest.raises(BadInput, match="line 6"):
        textfile.read_stream(io.BytesIO(data + b"\xff"), "it", 1000)
