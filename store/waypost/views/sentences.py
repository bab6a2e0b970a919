"""Events in plain words. Each phrase follows the actor's name."""

from collections.abc import Mapping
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
    "undo": "undid a change to the {kind} {record}{restored}",
}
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
    def __init__(self, event: Event, seen_from: str | None, quoted: int) -> None:
        self._quoted = quoted
        state = event.fields.get(STATE, event.fields.get(MERGED))
        self._fields = {**event.fields, **(state if isinstance(state, dict) else {})}
        named = one_line(event.task) if event.task and event.task != seen_from else ""
        until = self._fields.get("until")
        subject = one_line(f"the {event.kind} {event.record}")
        super().__init__(
            # A link's id reads backwards: "A blocks B" is stored when A waits on B.
            record=_link(event.record) if event.kind == "link" else one_line(event.record),
            relinked="took back" if event.fields.get(DELETED) else "put back",
            kept=self._optional(", keeping it ", "status").replace("_", " ")
            or self._optional(", keeping: ", "text"),
            kind=one_line(event.kind),
            restored=self._optional(", back to ", "status").replace("_", " ")
            or self._optional(", which reads as it did before: ", "text")
            or ", which stands again" * ("withdrawn" in event.fields and not event.fields["withdrawn"]),
            when_said=f"said when to show {subject}: {self['when']}"
            if self["when"]
            else f"cleared the when line of {subject}",
            proposal=f"change when {self['target']} is shown{self._optional(': ', 'when')}"
            if self["only_when"]
            else f"change {self['target']}: {self['text']}"
            if self["text"]
            else f"withdraw {self['target']}",
            landed="squashed" if self["method"] == "squash" else "merged",
            new_commit=self["commit"][:8],
            ran="reported" if self["reported"] else "ran",
            result=f"failed with exit code {self['exit_code']}" if self["exit_code"] else self._passed(),
            ticked=one_line(
                "; ".join(str(one[-1]) for one in event.fields.values() if isinstance(one, list) and one),
                quoted,
            ),
            it=named or "it",
            named_it=named and f" {named}",
            on_it=named and f" on {named}",
            of_it=named and f" of {named}",
            because=self._optional(": ", "reason"),
            progress=self._optional(", next: ", "next") or self._optional(", done: ", "done"),
            on_branch=self._optional(" on ", "branch"),
            to_whom=self._optional(" to ", "to"),
            superseding=self._optional(", superseding ", "supersedes"),
            until_then=f" until {local(to_datetime(until))}" if isinstance(until, int) else "",
            changes=_changes(event.fields),
            link=_link(event.record),
        )

    def __missing__(self, field: str) -> str:
        return one_line(str(self._fields.get(field) or "")[: self._quoted * 4], self._quoted)

    def _passed(self) -> str:
        """History says what passed, which may not be the work as it stands."""
        at = f" at {self['commit'][:8]}" if self["commit"] else ""
        dirty = " with uncommitted changes" if self["dirty"] else ""
        return f"passed{at}{', perhaps' if self['dirty_unknown'] else ''}{dirty}"

    def _optional(self, lead: str, field: str) -> str:
        return self[field] and lead + self[field]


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
