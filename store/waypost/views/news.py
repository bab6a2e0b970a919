"""What an agent has not heard yet, in the order that it arrived here, and what it was lately told."""

from collections.abc import Iterable, Iterator, Sequence

from waypost.db import deliveries, posts, queries, unheard
from waypost.db.call import Call, reading
from waypost.db.events import IMPORT, MARK, UNDO, Event
from waypost.db.merge import STATE, fence_of
from waypost.db.tables import RECORD_TABLES, NoteRow, QuestionRow, TaskRow
from waypost.hints import Hint
from waypost.knowledge import decisions
from waypost.records import ALL, Memo, News, Question
from waypost.results import Delivery, Receipt
from waypost.util.text import counted, one_line
from waypost.util.times import DAY, to_milliseconds
from waypost.util.tuples import NamedTuple
from waypost.views import sentences
from waypost.work import comments, frontier, lookup, ownership, task_records

# More than this is a flood, from an import or a sync, and is counted instead.
_FLOOD = 30
_TOLD_IN_A_FLOOD = 3
# Hosts cut what a hook says at about 8,000 bytes. What does not fit comes with the next reply.
_BYTES = 6_000
_QUOTED = 1_200
_ABOUT_COMMENTS = 400  # bytes kept for the lines that follow a list of comments


class _Post(NamedTuple):
    id: int
    is_own: bool
    record: str
    event: Event | None


@reading
def pending(call: Call, room: int = _BYTES) -> Delivery:
    """The caller's unheard news that fits in `room` bytes, with the receipt to record once it is out."""
    if not call.caller.is_agent or not unheard.has_news(call.store.sql, call.caller.name):
        return Delivery()
    as_of = posts.last_post(call.store)
    own, own_counted = _posts(call, is_own=True)
    general, general_counted = _posts(call, is_own=False)
    told: list[tuple[_Post, News]] = []
    untold: list[_Post] = []
    unheard_changes = {(p.event.batch, p.event.record) for p in (*own, *general) if p.event}
    for post in (*own, *general):
        if untold:
            untold.append(post)
        elif post.event and not sentences.is_echoed(post.event):
            batch, record = post.event.batch, post.event.record
            if (UNDO + batch, record) in unheard_changes:
                continue  # it was taken back before the agent heard of it
            is_moot = batch.startswith(UNDO) and (batch.removeprefix(UNDO), record) in unheard_changes
            item = _taken_back(post.event) if is_moot else _told(call, post.event)
            room -= len(item.text.encode()) + 3
            if room >= 0 or not told:
                told.append((post, item))
            else:
                untold.append(post)
    items = [item for _, item in sorted(told, key=lambda pair: pair[0].id)]
    items += _advice(call, [post for post in own if post not in untold])
    items += _comments(call, [post.event for post, _ in told if post.event], room)
    if untold:
        items.append(_count(f"{len(untold)} more will come with your next call."))
    if own_counted:
        earlier = f"{counted(own_counted, 'earlier message')} came to you or on your work."
        items.append(_count(call.worded(earlier, Hint("catch up", "prime"))))
    if general_counted:
        changes = f"{counted(general_counted, 'other change')} to decisions and invariants."
        items.append(_count(call.worded(changes, Hint("see those that bind you", "prime"))))
    ends = [min((p.id - 1 for p in untold if p.is_own == is_own), default=as_of) for is_own in (True, False)]
    records = tuple(post.record for post, _ in told if not post.is_own)
    receipt = Receipt(ends[0], ends[1], records, as_of, last_event=deliveries.last_event(call.store.sql))
    whole = (p.event for p, _ in told if p.event and posts.is_in_full(p.event))
    in_full = tuple(event.record for event in whole if _still_says(call, event))
    return Delivery(tuple(items), receipt._replace(in_full=in_full))


def _still_says(call: Call, event: Event) -> bool:
    """An agent's later edit of a memory is no news, so what is told may already be out of date."""
    row, field = call.store.get(RECORD_TABLES[event.kind], event.record), deliveries.RECALLED[event.kind]
    return row is not None and getattr(row, field) == event.fields[field]


def _posts(call: Call, *, is_own: bool) -> tuple[list[_Post], int]:
    """The posts to tell, and how many others are only counted."""
    found, total = unheard.posts(call.store.sql, call.caller.name, _FLOOD, is_own=is_own)
    posts = [
        _Post(post, is_own, record, Event.decode(line) if line else None) for post, record, line in found
    ]
    if is_own:
        return posts, total - len(posts)
    written_here = [post for post in posts if post.event and not _is_bulk(post.event)]
    if total > _FLOOD or total - len(written_here) > _TOLD_IN_A_FLOOD:
        posts = written_here[-_TOLD_IN_A_FLOOD:]
    return posts, total - len(posts)


def _is_bulk(event: Event) -> bool:
    return event.actor_kind == IMPORT or MARK in event.fields


def _taken_back(undo: Event) -> News:
    """For an agent that never heard the change, and so needs neither its text nor the one before."""
    subject = f"the task {undo.task}" if undo.kind == "link" else f"the {undo.kind} {undo.record}"
    text = one_line(f"{undo.actor} made a change to {subject} and undid it. Nothing is different.", _QUOTED)
    return News(kind=undo.kind, record=undo.record, actor=undo.actor, text=text)


def sentence(event: Event) -> str:
    """What news says of the event itself."""
    return f"{one_line(event.actor)} {sentences.in_full(event, _QUOTED)}"


def _told(call: Call, event: Event) -> News:
    from waypost.views import comment_words

    text = sentence(event)
    is_placed = event.kind == "note" and event.action == "note" and event.fields.keys() & {"path", "target"}
    note = call.store.get(NoteRow, event.record) if is_placed else None
    if note and (comment := comments.of(call, note)):
        if note.target:
            text += f" (The comment, at {one_line(f'{comment.place}: {comment.text}', _QUOTED // 4)})"
        else:
            text = f"A review comment on {note.task}, at {comment_words.item(comment, _QUOTED)}"
            return News(kind="comment", record=note.id, actor=event.actor, text=text)
    # An id alone would not say what no longer holds.
    ended = event.record if event.fields.get("withdrawn") else event.fields.get("supersedes")
    if event.kind in RECORD_TABLES and (row := call.store.get(RECORD_TABLES[event.kind], str(ended))):
        text += f" (No longer in force: {one_line(row.headline(), _QUOTED // 4)})"
    if fence_of(event):
        text += _overruled(call, event)
    if event.action == "merge":
        from waypost.knowledge import findings

        if kept := findings.row_of(call, str(event.fields.get("merged_into"))):
            text += f" (Kept: {one_line(kept.headline(), _QUOTED // 4)})"
    if event.action == "answer" and (asked := call.store.get(QuestionRow, event.record)):
        asker = "You" if asked.author == call.caller.name else one_line(asked.author)
        text += f" ({asker} asked: {one_line(asked.text, _QUOTED // 4)})"
    is_withdrawal = event.kind == "decision" and ended == event.record
    if is_withdrawal and (earlier := decisions.standing_again(call, event.record)):
        text += f" In force again: {one_line(earlier.choice, _QUOTED // 4)}"
    return News(kind=event.kind, record=event.record, actor=event.actor, text=text)


def _overruled(call: Call, event: Event) -> str:
    """What a claim that the hub granted has undone of the caller's work."""
    from waypost.db import fencing, journal

    lost = fencing.overruled(journal.events_of(call.store, event.kind, event.record), event)
    if actions := dict.fromkeys(one.action for one in lost if one.actor == call.caller.name):
        overruled = f"The hub granted this, so it overrules your {' and '.join(actions)}."
        return f" ({overruled} Your text is kept in the task's history.)"
    return ""


def _advice(call: Call, posts: Iterable[_Post]) -> list[News]:
    """What the changes to each task come to, now."""
    shifted = (p.record for p in posts if not p.event or p.event.kind == "link" or STATE in p.event.fields)
    found = (call.store.get(TaskRow, task) for task in dict.fromkeys(shifted))
    return [
        News(kind="claim", record=row.id, actor=None, text=one_line(_consequence(call, row), _QUOTED))
        for row in found
        if row
    ]


def _consequence(call: Call, row: TaskRow) -> str:
    task, me = lookup.tasks(call, [row])[0], call.caller.name
    if task.reserved_for == me:
        return call.worded(
            f"{task.id} ({task.title}) is reserved for you.", Hint("take it", "claim", task.id)
        )
    if task.status == "review":
        return f"{task.id} awaits review."
    if task.status == "closed":
        return f"{task.id} is closed. There is no more to do on it."
    if not call.holds(row):
        holder = f"; {ownership.holder_of(call, row)} does" if row.holder else ""
        return f"You do not hold {task.id}{holder}. Stop work on it."
    if task.claim and task.claim.state == "held" and not call.grants:
        return f"{task.id} is claimed under your name on another machine. Stop work on it here."
    if holds := frontier.holds(call, task):
        return f"Stop work on {task.id}: it {'; it '.join(holds)}. The claim stays yours."
    return f"{task.id} is yours and nothing blocks it. Carry on."


def _comments(call: Call, events: Sequence[Event], room: int) -> Iterator[News]:
    """The open comments on work that these events sent back, and those that came with its closing."""
    verdicts = {
        e.task: e
        for e in events
        if e.task and e.action in ("rejection", "approve", "close") and e.kind != "proposal"
    }
    heard = {event.record for event in events}
    for task, verdict in verdicts.items():
        from waypost.views import comment_words

        row = call.store.get(TaskRow, task)
        found = comments.open_on(call, task) if row else ()
        if is_closing := verdict.kind == "task":
            found = tuple(one for one in found if to_milliseconds(one.created_at) == verdict.at)
        if not found or not (is_closing or (row and call.holds(row))):
            continue
        from waypost.views.comment_places import followed

        new, told = [one for one in found if one.id not in heard], 0
        room -= _ABOUT_COMMENTS
        for one in followed(call, task, new[:_FLOOD]):
            text = f"A review comment at {comment_words.item(one, _QUOTED)}"
            if (room := room - len(text.encode()) - 3) < 0:
                break
            told += 1
            yield News(kind="comment", record=one.id, actor=one.author, text=text)
        if told < len(new):
            rest = f"{counted(len(new) - told, 'more comment')} on {task} did not fit here."
            yield _count(call.worded(rest, Hint("see them all", "review", task, limit=0)))
        if not is_closing:
            how = call.worded(comment_words.open_count(len(found), task), *comment_words.HOW_TO_REPLY)
            yield News(kind="comment", record=task, actor=None, text=str(how))


def _count(text: str) -> News:
    return News(kind="count", record=None, actor=None, text=str(text))


_RECENT = 5


def recent_conversation(call: Call) -> list[Memo | Question]:
    """The last day's memos and answers, and its questions that are still open. Newest first."""
    me, since = call.caller.name, (call.now - DAY) * 1000
    # One dated by a fast clock would stay recent until its date came.
    sent = queries.recent_memos(me, ALL, since, call.now + DAY, _RECENT, f"{me}@{call.machine}")
    asked = queries.open_or_new_questions(me, since, _RECENT)
    found: list[Memo | Question] = [*map(task_records.memo_record, call.store.rows(sent))]
    found += map(task_records.question_record, call.store.rows(asked))
    return sorted(found, key=lambda one: (one.updated_at, one.version), reverse=True)
