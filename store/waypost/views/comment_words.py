"""Review comments in the words that news and the briefing tell an agent."""

from waypost.hints import Hint
from waypost.records import Comment, CommentReply
from waypost.util.text import counted, one_line, printable

CHANGED = "the code has changed since"
HOW_TO_REPLY = (
    Hint("resolve one", "note", "COMMENT", "TEXT", resolve=True),
    Hint("only answer it", "note", "COMMENT", "TEXT"),
)


def item(one: Comment, longest: int, *, with_code: bool = True) -> str:
    """A comment with its code and its last reply, each text cut to `longest` characters."""
    by = ", ".join(filter(None, (one.id, f"by {one_line(one.author, 60)}", CHANGED * one.changed)))
    parts = [
        f"{one_line(one.place, 200)} ({by}): {_cut(one.text, longest)}",
        *(f"> {code}" for code in (quoted(one) if with_code else ())),
        *(f"↳ {replied(last)}{_cut(last.text, longest)}" for last in one.replies[-1:]),
    ]
    return printable("\n".join(parts)).replace("\n", "\n    ")


def replied(reply: CommentReply) -> str:
    """Who replied and what that did to the comment, ready for the reply's text to follow."""
    verb = {None: "answered", True: "resolved it", False: "reopened it"}[reply.resolves]
    return f"{one_line(reply.author, 60)} {verb}{': ' * bool(reply.text)}"


def open_count(count: int, task: str) -> str:
    return f"{counted(count, 'review comment is', 'review comments are')} open on {task}."


def quoted(one: Comment) -> list[str]:
    """The lines of code that it is about, safe to print."""
    return printable(one.quote).expandtabs(4).split("\n") if one.quote else []


def _cut(text: str, longest: int) -> str:
    kept = "\n".join(text[:longest].split("\n")[: longest // 40])
    return text if kept == text else f"{kept}… [{len(text) - len(kept):,} more characters]"
