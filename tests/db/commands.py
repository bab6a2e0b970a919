"""Every kind of write, for random scripts. Each takes `run`, two task ids and a small number."""

from waypost.operations import claims, handoffs, knowledge, links, messages, status, tasks, undo, verdicts
from waypost.views import listing


def newest(run, name):
    return next((record.id for record in run(listing.page, name).items), "none")


def pressing(run, kind):
    return next((item.id for item in run(listing.page, "inbox").items if item.kind == kind), "none")


COMMANDS = {
    "ask": lambda run, a, b, n: run(messages.ask, "Which?", task=a, hold=n > 0),
    "answer": lambda run, a, b, n: run(messages.answer, pressing(run, "question"), f"Answer {n}"),
    "withdraw": lambda run, a, b, n: run(verdicts.reject, pressing(run, "question")),
    "submit": lambda run, a, b, n: run(handoffs.submit, a, done="All"),
    "approve": lambda run, a, b, n: run(verdicts.approve, pressing(run, ("review", "proposal")[n % 2])),
    "send back": lambda run, a, b, n: run(verdicts.reject, pressing(run, "review"), reason="No test"),
    "undo": lambda run, a, b, n: run(undo.undo),
    "split": lambda run, a, b, n: run(tasks.create, f"Part {n}", parent=a),
    "edit": lambda run, a, b, n: run(tasks.update, a, title=f"Title {n}", priority=n),
    "label": lambda run, a, b, n: run(tasks.update, a, labels=list("wxyz"[n : n + 2])),
    "move": lambda run, a, b, n: run(tasks.update, a, parent=b),
    "link": lambda run, a, b, n: run(links.add, a, b),
    "unlink": lambda run, a, b, n: run(links.remove, a, b),
    "claim": lambda run, a, b, n: run(claims.claim, a, take=True),
    "hand off": lambda run, a, b, n: run(handoffs.hand_off, a, done="Half", next="Rest"),
    "block": lambda run, a, b, n: run(status.block, a, reason=f"Reason {n}"),
    "unblock": lambda run, a, b, n: run(status.unblock, a),
    "defer": lambda run, a, b, n: run(status.defer, a, until=f"+{n + 1}h"),
    "close": lambda run, a, b, n: run(status.close, [a]),
    "reopen": lambda run, a, b, n: run(status.reopen, a),
    "note": lambda run, a, b, n: run(messages.note, a, "Seen"),
    "remember": lambda run, a, b, n: run(knowledge.remember, f"Text {n}", key="key"),
    "forget": lambda run, a, b, n: run(knowledge.forget, "key"),
    "supersede": lambda run, a, b, n: run(
        knowledge.decide, "B", why="C", supersedes=newest(run, "decisions")
    ),
    "invariant": lambda run, a, b, n: run(knowledge.add_invariant, f"Rule {n}"),
    "retire": lambda run, a, b, n: run(knowledge.retire_invariant, newest(run, "invariants")),
}
