"""The journal's envelope. Its format is for ever: docs/formats.md describes it."""

import json
import math
import os
import random
import zlib
from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

FORMAT = 1

PERSON = "person"
AGENT = "agent"
IMPORT = "import"

REDACTED = "redacted"  # the field that makes an event a redaction
BLANK = "[redacted]"
# In microseconds, how far apart two sound wall clocks can be.
CLOCK_SLACK = 300_000_000
# Of a clock that ran away from its author's time, this much still orders the events of one command.
_COUNTER_RANGE = 100_000

# Crockford's base 32: no letter that reads as a digit.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
# 50 bits: two clones that each add 10,000 records offline collide once in ten million times.
_RECORD_ID_LENGTH = 10
ID_PREFIX = "wp-"
# An undo's batch is named after the batch that it takes back.
UNDO = "undo-"
UNDO_IMPORT = UNDO + "import-"
# The field that makes an event a mark, and the start of those that say whether an imported event, by its
# id, is set aside. Each has a slash and a boolean, which no version contests or redacts.
MARK = "import/mark"
SET_ASIDE = "set_aside/"
# Who wrote the text that an event puts back. The slash keeps it from ever counting as a conflict.
TEXT_AUTHOR = "author/text"

# Its own generator, so that a host program's random.seed() cannot repeat ids.
ids = random.Random()
os.register_at_fork(after_in_child=ids.seed)

# 1e999 is JSON, but would be written back as Infinity, which is not.
_DECODER = json.JSONDecoder(parse_float=lambda text: None if math.isinf(number := float(text)) else number)

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_SORTING_ENCODER = json.JSONEncoder(sort_keys=True, check_circular=False)
_LETTER_OF_BYTE = _ALPHABET.encode() * 8

_OPTIONAL = ("blanks", "carries", "after")


class Event(NamedTuple):
    """One change to one record."""

    clock: int  # microseconds, pushed past the clocks already seen on its record and its task
    id: str
    batch: str  # shared by the events of one command
    at: int  # the author's wall clock in UTC milliseconds
    origin: str
    actor: str
    actor_kind: str
    kind: str
    record: str
    action: str  # the verb, for history; merging looks only at `fields`
    task: str | None  # the task whose history shows this event
    fields: Mapping[str, Any]
    replaces: Mapping[str, list[str]]  # per field, the events whose value the author had seen
    v: int = FORMAT
    # For db/redaction.py. A line may lack these keys, or hold anything under them.
    blanks: Any = None  # on a redaction: each event that its author had seen, with the fields to blank
    carries: Any = None  # per field, whether its text carries on the text that it replaces
    after: Any = None  # the redactions of the record that the author had seen

    @property
    def is_redaction(self) -> bool:
        return self.fields.get(REDACTED) is True

    @property
    def sort_key(self) -> tuple[int, str]:
        """The event's place in the order that events apply in, which is the same in every clone."""
        return self.clock, self.id

    @property
    def recency(self) -> tuple[int, int, str]:
        """Which is the later of two events whose authors had not seen each other's."""
        return self.at, self.clock, self.id

    @property
    def moment(self) -> int:
        """When it happened, in microseconds: its clock, unless a wrong one pushed that far ahead."""
        wall = self.at * 1000
        return self.clock if self.clock <= wall + CLOCK_SLACK else wall + self.clock % _COUNTER_RANGE

    @property
    def text_author(self) -> str:
        """Who wrote the event's text: its actor, unless it only puts back another's."""
        author = self.fields.get(TEXT_AUTHOR)
        return author if isinstance(author, str) else self.actor

    def encode(self) -> str:
        """The event as a line of the journal."""
        return to_json(self.envelope())

    def envelope(self) -> dict[str, Any]:
        """The object that its line holds."""
        envelope = dict(zip(_REQUIRED, self))  # noqa: B905 - the optional keys are left over
        if self.blanks is not None or self.carries is not None or self.after is not None:
            envelope |= {key: value for key in _OPTIONAL if (value := getattr(self, key)) is not None}
        return envelope

    @classmethod
    def decode(cls, line: str) -> "Event":
        """Read a line that is already in the journal. Keys of later formats stay in the line."""
        envelope = _DECODER.decode(line)
        required = _required(envelope)
        optional = (
            tuple(map(envelope.get, _OPTIONAL)) if len(envelope) > len(required) else (None, None, None)
        )
        return tuple.__new__(cls, required + optional)


_REQUIRED = Event._fields[: -len(_OPTIONAL)]
_required = itemgetter(*_REQUIRED)


def to_json(value: object) -> str:
    """Compact JSON, as the journal and the tables hold it."""
    return _ENCODER.encode(value)


def random_id(length: int = 20) -> str:
    """Random letters and digits that are safe to read aloud."""
    return "".join(ids.choices(_ALPHABET, k=length))


def new_record_id() -> str:
    """A random id with the prefix of a record."""
    return ID_PREFIX + random_id(_RECORD_ID_LENGTH)


def is_record_id(text: str) -> bool:
    """Whether the text has the shape of an id that `new_record_id` makes."""
    rest = text.removeprefix(ID_PREFIX)
    return rest != text and len(rest) == _RECORD_ID_LENGTH and set(rest) <= set(_ALPHABET)


def derived_id(*parts: object, length: int = 20) -> str:
    """An id that any clone derives alike from the same facts."""
    import hashlib

    digest = hashlib.sha256(_SORTING_ENCODER.encode(parts).encode()).digest()
    return digest[:length].translate(_LETTER_OF_BYTE).decode()


def imported(
    kind: str, record: str, fields: Mapping[str, Any], *, at: int, actor: str, source: str, task: str | None
) -> Event:
    """An event made only of what the source says, so that importing it twice, anywhere, adds nothing."""
    event_id = derived_id(source, kind, record, at, actor, fields)
    return Event(
        at * 1000, event_id, source, at, source, actor, IMPORT, kind, record, "import", task, fields, {}
    )


def element_changes(name: str, old: Iterable[str], new: Iterable[str]) -> dict[str, Any]:
    """The fields that turn one list into another. Each element is a field, so lists merge per element."""
    before, after = list(old), list(new)
    if before == after:
        return {}
    removed = {_element_field(name, text): None for text in before if text not in after}
    kept = [text for text in before if text in after]
    # Elements that keep their order are not written again, lest that revive one removed elsewhere.
    start = len(kept) if after[: len(kept)] == kept else 0
    added = enumerate(after[start:])
    return removed | {_element_field(name, text): [place, text] for place, text in added}


def _element_field(name: str, text: str) -> str:
    # A checksum and not the text itself, which redaction must be able to blank.
    data = text.encode()
    return f"{name}/{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"
