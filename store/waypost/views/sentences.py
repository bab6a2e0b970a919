"""Events in plain words. Each phrase follows the actor's name."""

from collections.abc import Callable, Mapping
from typing import Any

from waypost.db.commit_index import MERGED
from waypost.db.events import IMPORT, Event
from waypost.db.merge import DELETED, STATE
from waypost.util.text import one_line
from waypost.util.times import local, to_datetime

_QUOTED = 160

# By kind and action. A name in braces is a field of the event or of its state.
_PHRASES = {
    ("task", "create"): "created {it}",
    ("task", "update"): "changed {changes}{on_it}",
    ("task", "claim"): "claimed {it}{on_branch}",
    ("task", "take"): "took {it} over{on_branch}",
    ("task", "reserve"): "started an agent on {it}",
    ("task", "release"): "released {it}",
    ("task", "handoff"): "passed {it} on",
    ("task", "block"): "blocked {it}{because}",
    ("task", "unblock"): "unblocked {it}",
    ("task", "defer"): "deferred {it}{until_then}{because}",
    ("task", "close"): "closed {it}{because}",
    ("task", "reopen"): "reopened {it}{because}",
    ("task", "submit"): "put {it} up for review",
    ("task", "approve"): "approved {it}{because}",
    ("task", "land"): "{landed} {it} into {into} as {new_commit}",
    ("task", "send-back"): "returned {it} to {holder}",
    ("task", "reassign"): "reassigned {it} to {reserved_for}",
    ("task", "seen-unmerged"): "cleared the unmerged work{of_it}",
    ("task", "seen"): "cleared the lapse{of_it}",
    ("checkpoint", "submission"): "submitted {it}: {done}",
    ("checkpoint", "rejection"): "sent {it} back: {next}",
    ("question", "ask"): "asked{on_it}: {text}",
    ("question", "answer"): "answered {record}: {answer}",
    ("memo", "tell"): "told {to}: {text}",
    ("proposal", "propose"): "proposed to {proposal}",
    ("proposal", "approve"): "approved the proposal {record}",
    ("proposal", "reject"): "turned down the proposal {record}{because}",
    ("task", "check"): "met a criterion{of_it}: {ticked}",
    ("task", "uncheck"): "unticked a criterion{of_it}",
    ("verification", "verify"): "{ran} {command}{on_it}: {result}",
    ("document", "add"): "added the document {record}: {title}",
    ("document", "edit"): "edited the document {record}",
    ("link", "link"): "linked {link}",
    ("link", "unlink"): "removed the link {link}",
    ("link", "undo"): "{relinked} the link {link}",
    ("note", "note"): "noted{on_it}: {text}",
    ("note", "comment"): "commented{on_it} at {text}",
    ("note", "import"): "noted{on_it}: {text}",
    ("link", "import"): "linked {link}",
    ("checkpoint", "checkpoint"): "checkpointed{named_it}{progress}",
    ("checkpoint", "handoff"): "handed {it} off{to_whom}, next: {next}",
    ("decision", "decide"): "decided: {choice}{superseding}",
    ("invariant", "add"): "added the invariant: {text}",
    ("invariant", "edit"): "reworded the invariant {record}: {text}",
    ("invariant", "retire"): "retired the invariant {record}{because}",
    ("memory", "remember"): "remembered {record}: {text}",
    ("memory", "import"): "remembered {record}: {text}",
    ("memory", "edit"): "rewrote the memory {record}: {text}",
    ("memory", "forget"): "forgot {record}{because}",
}
# For the actions that any kind can have.
_ANY_KIND = {
    "withdraw": "withdrew the {kind} {record}{because}",
    "merge": "merged the {kind} {record} into {merged_into}",
    "merge-earlier": "ended the {kind} {record}, as what replaced it was merged into {merged_into}",
    "absorb": "added a merged record's {changes} to the {kind} {record}",
    "dismiss": "dismissed a finding on the {kind} {record}",
    "confirm": "confirmed the {kind} {record}",
    "redact": "redacted the {kind} {record}",
    "redact-edit": "redacted an edit that carried redacted text of the {kind} {record}",
    "resolve": "settled a conflict on the {kind} {record}{kept}",
    "annotate": "{when_said}",
    "endorse": "approved the {kind} {record}",
    "seen": "cleared the {kind} {record} from the Inbox",
    "undo-import": "took back the import of the {kind} {record}",
    "redo-import": "brought back the imported {kind} {record}",
    "undo": "undid a change to the {kind} {record}{restored}",
}
ACTIONS = (*(action for _, action in _PHRASES), *_ANY_KIND)
_LINK_WORDS = {"blocks": "waits on", "discovered-from": "was discovered from"}


def is_echoed(event: Event) -> bool:
    """Whether news and logs skip this change of state, because a checkpoint says the same and more."""
    return event.kind == "task" and event.action in ("send-back", "submit")


def in_full(event: Event, quoted: int, *, seen_from: str | None = None) -> str:
    """The summary, to which a decision adds its id, its reason and what it rejected."""
    text = _phrase(event, seen_from, quoted)
    if event.kind == "decision" and "choice" in event.fields:
        rejected = event.fields.get("rejected")
        options = [pair for pair in rejected if isinstance(pair, list)] if isinstance(rejected, list) else []
        parts = [
            f"Why: {event.fields.get('why')}",
            *(f"Rejected: {': '.join(str(part) for part in pair if part)}" for pair in options),
        ]
        said = " ".join(part if part.endswith((".", "?", "!")) else f"{part}." for part in parts)
        return f"{text} ({one_line(event.record)}). {one_line(said, quoted)}"
    return text


def summary(event: Event, *, seen_from: str | None = None, quoted: int = _QUOTED) -> str:
    """What the event's actor did, as a phrase. The task `seen_from` is called "it"."""
    text, when = _phrase(event, seen_from, quoted), event.fields.get("when")
    is_beside = when and event.action != "annotate" and not event.fields.get("only_when")
    return f"{text} (when: {one_line(str(when), quoted)})" if is_beside else text


def _phrase(event: Event, seen_from: str | None, quoted: int) -> str:
    # A dismissal is stored as `seen`, which 0.1.0 too keeps out of the news.
    is_dismissal = event.action == "seen" and any(name.startswith("dismissed/") for name in event.fields)
    action = "dismiss" if is_dismissal else event.action
    if event.kind == "note" and action == "note" and "path" in event.fields:
        action = "comment"
    if action == "seen" and "seen_unmerged" in event.fields:
        action = "seen-unmerged"
    phrase = _PHRASES.get((event.kind, action)) or _ANY_KIND.get(action)
    if phrase is None:
        verb = "imported" if event.actor_kind == IMPORT else f"did {one_line(event.action, 40)} to"
        subject = (
            "it" if event.record == seen_from else f"the {event.kind} {_Words(event, None, quoted)['record']}"
        )
        return one_line(f"{verb} {subject}")
    return phrase.format_map(_Words(event, seen_from, quoted))


class _Words(dict[str, str]):
    """What fills a phrase's gaps: a field of the event, or one of `_DERIVED`, made when asked for."""

    def __init__(self, event: Event, seen_from: str | None, quoted: int) -> None:
        self.event, self.quoted = event, quoted
        state = event.fields.get(STATE, event.fields.get(MERGED))
        self.fields = {**event.fields, **(state if isinstance(state, dict) else {})}
        self.named = one_line(event.task) if event.task and event.task != seen_from else ""

    def __missing__(self, name: str) -> str:
        if derive := _DERIVED.get(name):
            return derive(self)
        return one_line(str(self.fields.get(name) or "")[: self.quoted * 4], self.quoted)

    def optional(self, lead: str, field: str) -> str:
        return self[field] and lead + self[field]


def _restored(words: _Words) -> str:
    return (
        words.optional(", back to ", "status").replace("_", " ")
        or words.optional(", which reads as it did before: ", "text")
        or ", which stands again" * (not words.event.fields.get("withdrawn", True))
    )


def _when_said(words: _Words) -> str:
    subject = one_line(f"the {words.event.kind} {words.event.record}")
    when = words["when"]
    return f"said when to show {subject}: {when}" if when else f"cleared the when line of {subject}"


def _proposal(words: _Words) -> str:
    if words["only_when"]:
        return f"change when {words['target']} is shown{words.optional(': ', 'when')}"
    return f"change {words['target']}: {words['text']}" if words["text"] else f"withdraw {words['target']}"


def _result(words: _Words) -> str:
    """History says what passed, which may not be the work as it stands."""
    if words["exit_code"]:
        return f"failed with exit code {words['exit_code']}"
    at = f" at {words['commit'][:8]}" if words["commit"] else ""
    dirty = " with uncommitted changes" if words["dirty"] else ""
    return f"passed{at}{', perhaps' if words['dirty_unknown'] else ''}{dirty}"


def _ticked(words: _Words) -> str:
    criteria = (str(one[-1]) for one in words.event.fields.values() if isinstance(one, list) and one)
    return one_line("; ".join(criteria), words.quoted)


def _until_then(words: _Words) -> str:
    until = words.fields.get("until")
    return f" until {local(to_datetime(until))}" if isinstance(until, int) else ""


_DERIVED: dict[str, Callable[[_Words], str]] = {
    # A link's id reads backwards: "A blocks B" is stored when A waits on B.
    "record": lambda words: (_link if words.event.kind == "link" else one_line)(words.event.record),
    "relinked": lambda words: "took back" if words.event.fields.get(DELETED) else "put back",
    "kept": lambda words: (
        words.optional(", keeping it ", "status").replace("_", " ") or words.optional(", keeping: ", "text")
    ),
    "kind": lambda words: one_line(words.event.kind),
    "restored": _restored,
    "when_said": _when_said,
    "proposal": _proposal,
    "landed": lambda words: "squashed" if words["method"] == "squash" else "merged",
    "new_commit": lambda words: words["commit"][:8],
    "ran": lambda words: "reported" if words["reported"] else "ran",
    "result": _result,
    "ticked": _ticked,
    "it": lambda words: words.named or "it",
    "named_it": lambda words: words.named and f" {words.named}",
    "on_it": lambda words: words.named and f" on {words.named}",
    "of_it": lambda words: words.named and f" of {words.named}",
    "because": lambda words: words.optional(": ", "reason"),
    "progress": lambda words: words.optional(", next: ", "next") or words.optional(", done: ", "done"),
    "on_branch": lambda words: words.optional(" on ", "branch"),
    "to_whom": lambda words: words.optional(" to ", "to"),
    "superseding": lambda words: words.optional(", superseding ", "supersedes"),
    "until_then": _until_then,
    "changes": lambda words: _changes(words.event.fields),
    "link": lambda words: _link(words.event.record),
}


def _changes(fields: Mapping[str, Any]) -> str:
    parts = []
    for field, value in fields.items():
        name = field.partition("/")[0]
        if name == "priority":
            parts.append(f"priority to P{value}")
        elif name in ("title", "type", "parent"):
            parts.append(f"{name} to {value or 'none'}")
        else:
            parts.append(name)
    return one_line(", ".join(dict.fromkeys(parts)), _QUOTED)


def _link(identity: str) -> str:
    source, _, rest = identity.partition(" ")
    link_type, _, target = rest.partition(" ")
    return one_line(f"({source} {_LINK_WORDS.get(link_type, 'is related to')} {target})")
