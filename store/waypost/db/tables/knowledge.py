"""The tables of what binds the work, and of the changes proposed to it."""

from collections.abc import Mapping
from typing import Any, ClassVar

from peewee import BooleanField, IntegerField, TextField

from waypost.db.conditions import HAS_PATHS, UNREVIEWED, WITHDRAWN
from waypost.db.merge import ANCHOR, Merged
from waypost.db.record_row import Corpus, JsonField, RecordRow, TextsField
from waypost.util.text import fold


class KnowledgeRow(RecordRow):
    """What decisions, invariants, memories and documents share."""

    corpus: ClassVar[Corpus] = "knowledge"

    reviewed = BooleanField(default=False)  # a person wrote or approved it
    seen = BooleanField(default=False)  # a person cleared it from the Inbox without approving it
    withdrawn = BooleanField(default=False)
    reason = TextField(null=True)  # why it was withdrawn
    anchor_commit = TextField(null=True)
    anchored_at = IntegerField(default=0)
    paths = TextsField(default=list)
    haystack = TextField(default="")

    @classmethod
    def _sources(cls, merged: Merged) -> Mapping[str, Any]:
        anchor = merged.values.get(ANCHOR)
        anchor = anchor if isinstance(anchor, dict) else {"at": merged.first.at}
        return merged.values | {"anchor_commit": anchor.get("commit"), "anchored_at": anchor.get("at")}

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        return {"haystack": fold(" ".join((row["id"], *cls.searchable(row))))}


class DecisionRow(KnowledgeRow):
    """A choice, with its reason and the options that were rejected."""

    kind = "decision"
    prose = ("choice", "why", "rejected")

    task = TextField(null=True, index=True)
    supersedes = TextField(null=True, index=True)
    choice = TextField(default="")
    why = TextField(default="")
    rejected = JsonField(default=list)  # [option, why not] pairs

    class Meta:
        table_name = "decisions"
        indexes = ((("born", "id", "withdrawn"), False),)

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        pairs = [
            p for p in row["rejected"] if isinstance(p, list) and [type(part) for part in p] == [str, str]
        ]
        return super()._derived(row, merged) | {"rejected": pairs}


class InvariantRow(KnowledgeRow):
    """A rule that all work must keep."""

    kind = "invariant"

    text = TextField(default="")

    class Meta:
        table_name = "invariants"


class MemoryRow(KnowledgeRow):
    """A fact kept under a key, which is its id."""

    kind = "memory"
    prose = ("id", "text", "rival_texts")

    updated_by = TextField(default="")
    text = TextField(default="")
    rival_texts = TextsField(default=list)

    class Meta:
        table_name = "memories"
        indexes = ((("version", "id", "withdrawn"), False),)

    @classmethod
    def is_findable(cls, row: Mapping[str, Any]) -> bool:
        return not row["withdrawn"]

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        texts = (event.fields["text"] for event in merged.rivals("text"))
        rivals = [*dict.fromkeys(text for text in texts if isinstance(text, str))]
        return {
            "updated_by": merged.winners.get("text", merged.last).actor,
            "rival_texts": rivals,
            "haystack": fold(" ".join((row["id"], row["text"], *rivals))),
        }


class DocumentRow(KnowledgeRow):
    """Stored Markdown, or a pointer to a `file` of the repository."""

    kind = "document"
    corpus = "work"  # long texts would crowd decisions out of a briefing's ranking
    prose = ("title", "file", "text")

    type = TextField(default="spec")
    revision = IntegerField(default=1)
    updated_by = TextField(default="")
    title = TextField(default="")
    file = TextField(null=True)
    tasks = TextsField(default=list)
    text = TextField(default="")

    class Meta:
        table_name = "documents"

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        return {
            "revision": max(sum("text" in event.fields for event in merged.events), 1),
            "updated_by": merged.winners.get("text", merged.first).actor,
            "haystack": fold(" ".join((row["id"], row["type"], row["title"], row["file"] or ""))),
        }


class ProposalRow(RecordRow):
    """An agent's change to what a person wrote or approved. Without a `text` it proposes to withdraw it."""

    kind = "proposal"
    corpus = "work"
    prose = ("text", "why", "rejected")

    status = TextField(default="proposed", index=True)
    target_kind = TextField(default="")
    target = TextField(default="")
    task = TextField(null=True)
    paths = TextsField(default=list)
    text = TextField(default="")  # a decision's choice
    why = TextField(default="")
    rejected = TextsField(default=list)  # each `OPTION: why not`
    reason = TextField(null=True)

    class Meta:
        table_name = "proposals"


KNOWLEDGE_TABLES: tuple[type[KnowledgeRow], ...] = (InvariantRow, DecisionRow, MemoryRow, DocumentRow)
for _table in KNOWLEDGE_TABLES:
    _table.add_index(_table.version, name=f"{_table.kind}_anchored", where=HAS_PATHS)
for _table in (DecisionRow, MemoryRow):
    _table.add_index(_table.withdrawn, name=f"{_table.kind}_withdrawn", where=WITHDRAWN)

DecisionRow.add_index(
    *(DecisionRow.born, DecisionRow.id, DecisionRow.reviewed, DecisionRow.seen, DecisionRow.withdrawn),
    name="decisions_unreviewed",
    where=UNREVIEWED,
)
