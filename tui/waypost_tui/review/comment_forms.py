"""The forms that write a comment, answer one, or make a decision or an invariant of one."""

from textwrap import dedent

from waypost import limits
from waypost.operations import comments, knowledge
from waypost.records import Comment, place_name
from waypost.render.comments import quoted, replied
from waypost.results.diffs import Span
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.forms import Answers, Field, Form, Outcome, lines, named, outcome, paths_field
from waypost_tui.review.rows import Place

_LINES_OF_CODE = 5
_WIDTH = 68


def drafting(task: str, place: Place, span: Span | None) -> Form:
    at = comments.Place(place.path, place.line, place.end, place.side == "old")

    def save(session: Session, answers: Answers) -> Outcome:
        session.run(comments.draft, task, answers["text"], at, span)
        return Outcome("Kept as a draft. It goes with your verdict.")

    code = _excerpt(place.text.expandtabs(4).split("\n"))
    return Form("Comment", [_text_field()], save, place_name(*at), context=code)


def editing(draft: Comment) -> Form:
    def save(session: Session, answers: Answers) -> Outcome:
        session.run(comments.edit_draft, draft.id, answers["text"])
        return Outcome("Saved the draft.")

    code = _excerpt(quoted(draft))
    return Form("Edit the draft", [_text_field(draft.text)], save, draft.place, context=code)


def answering(one: Comment) -> Form:
    def save(session: Session, answers: Answers) -> Outcome:
        reopens = False if one.status == "resolved" else None
        reply = session.ask(comments.reply, one.id, answers["text"], resolve=reopens)
        return outcome("Answered. The comment is open.", reply)

    said = (one.text, *(replied(reply) + reply.text for reply in one.replies[-1:]))
    field = Field("text", "Answer", kind="text", hint="The agent is told at once")
    title = "Answer and reopen" if one.status == "resolved" else "Answer"
    return Form(title, [field], save, one.place, context="\n".join(said))


def as_decision(one: Comment) -> Form:
    """The comment's first line is the choice, and the rest is why."""

    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(
            knowledge.decide,
            answers["choice"],
            why=answers["why"],
            paths=lines(answers["paths"]),
            task=one.task,
        )
        return outcome(f"Decided {named(answers['choice'])}.", reply)

    first, _, rest = one.text.partition("\n")
    why = one.text if len(first) > limits.LINE else rest.strip() or f"Asked for in the review of {one.task}."
    fields = (
        Field("choice", "Choice", one_line(first, limits.LINE)),
        Field("why", "Why", why, "text", "The reason", needed=True),
        paths_field([one.path]),
    )
    return Form("New decision", fields, save, f"From the comment at {one.place}")


def as_invariant(one: Comment) -> Form:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(knowledge.add_invariant, answers["text"], paths=lines(answers["paths"]))
        return outcome("Added the invariant.", reply)

    fields = (Field("text", "Rule", one.text, "text"), paths_field([one.path]))
    return Form("New invariant", fields, save, f"From the comment at {one.place}")


def _excerpt(code: list[str]) -> str:
    shown = dedent("\n".join(code[:_LINES_OF_CODE])).split("\n") + ["…"] * (len(code) > _LINES_OF_CODE)
    return "\n".join(line if len(line) <= _WIDTH else f"{line[: _WIDTH - 1]}…" for line in shown)


def _text_field(text: str = "") -> Field:
    return Field("text", "Comment", text, "text", "What should change, or what you want to know")
