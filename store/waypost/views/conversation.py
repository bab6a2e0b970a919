"""What was lately said to an agent, and what it asked."""

from waypost.db.call import Call
from waypost.db.tables import MemoRow, QuestionRow
from waypost.records import ALL, Memo, Question
from waypost.util.times import DAY
from waypost.work import discussion

_MOST = 5


def recent(call: Call) -> list[Memo | Question]:
    """The last day's memos and answers, and its questions that are still open. Newest first."""
    me, since = call.caller.name, (call.now - DAY) * 1000
    sent = MemoRow.select().where(
        MemoRow.to.in_((me, ALL)), MemoRow.born > since, MemoRow.author != me, ~MemoRow.withdrawn
    )
    asked = QuestionRow.select().where(
        QuestionRow.author == me, ~QuestionRow.withdrawn, QuestionRow.pending | (QuestionRow.version > since)
    )
    found: list[Memo | Question] = [
        *map(discussion.memo_record, call.store.rows(sent.order_by(MemoRow.born.desc()).limit(_MOST))),
        *map(
            discussion.question_record,
            call.store.rows(asked.order_by(QuestionRow.version.desc()).limit(_MOST)),
        ),
    ]
    return sorted(found, key=lambda one: -one.version)
