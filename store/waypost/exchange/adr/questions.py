"""Putting a status that is not known to the person, once for all the records that have it."""

from itertools import count

from waypost.db import journal
from waypost.db.events import ID_PREFIX, PERSON, Event, derived_id, imported
from waypost.db.local import EventRow
from waypost.db.merge import merge
from waypost.db.store import Store
from waypost.db.tables import QuestionRow
from waypost.exchange import markdown_file, undoing
from waypost.exchange.adr import NAME, status
from waypost.exchange.adr.record import Record
from waypost.exchange.adr.vocabulary import ACCEPTED, NOT_ACCEPTED
from waypost.exchange.readers import Incoming

_NAMED = 3
_SHORT_ANSWERS = {"yes": ACCEPTED, "no": NOT_ACCEPTED}


def source_of(store: Store, question: str) -> str | None:
    """The path whose import asked this question, if this clone remembers it."""
    places = store.scalars(EventRow.select(EventRow.seq).where(EventRow.record == question))
    runs = (run for run in undoing.runs(store) if not run.is_merge)
    return next((run.source for run in runs if any(run.after < seq <= run.until for seq in places)), None)


def narrow(incoming: Incoming, question: str) -> None:
    """Keep only the records that this question settled, and the questions that are still open."""
    incoming.files = None
    incoming.remarks.clear()
    incoming.passed_over.clear()
    incoming.events = [
        event
        for event in incoming.events
        if event.kind == QuestionRow.kind or event.fields.get("extra", {}).get("question") == question
    ]


def ask(store: Store, wording: str, records: list[Record]) -> Event:
    """The question about this status."""
    files = ", ".join(markdown_file.name_of(one.path) for one in records[:_NAMED])
    more = f" and {len(records) - _NAMED} more" * (len(records) > _NAMED)
    text = (
        f'Is a decision record with the status "{wording}" accepted? It is the status of {files}{more}. '
        "Such records bind nobody until you answer."
    )
    fields = {"text": text, "options": [ACCEPTED, NOT_ACCEPTED]}
    at = max(markdown_file.changed_at(one.path) for one in records[:_NAMED])
    asked = latest(store, wording)[0]
    return imported(QuestionRow.kind, asked, fields, at=at, actor=NAME, source=NAME, task=None)


def latest(store: Store, wording: str) -> tuple[str, str]:
    """The question's id and its answer's meaning. It is asked anew until a person answers clearly."""
    attempts = count()
    while True:
        asked = ID_PREFIX + derived_id(NAME, "status", wording, next(attempts), length=10)
        merged = merge(journal.events_of(store, QuestionRow.kind, asked))
        if merged and merged.values.get("withdrawn"):
            continue
        if merged is None or not isinstance(answer := merged.values.get("answer"), str):
            return asked, status.UNKNOWN
        said = _SHORT_ANSWERS.get(answer.lower().strip(" .")) or status.meaning(answer)
        if said != status.UNKNOWN and merged.winners["answer"].actor_kind == PERSON:
            return asked, said
