"""Plans for the shop: a migration half done, two runs of a workflow, and plans of any size."""

from tests.support import Clock
from tests.tui import shop
from waypost.db.events import ids
from waypost.db.tables import TaskRow
from waypost.operations import claims, evidence, handoffs, reviews, status, tasks
from waypost.session import Session

_STEPS = (
    ("Inventory every role check", ()),
    ("Add the policies table", (0,)),
    ("Write the policy engine", (1,)),
    ("Backfill policies from roles", (1,)),
    ("Move the orders API to policies", (2,)),
    ("Move the admin pages to policies", (2,)),
    ("Move background jobs to policies", (2,)),
    ("Compare both answers in shadow mode", (4, 5, 6)),
    ("Switch enforcement to policies", (3, 7)),
    ("Drop the roles table", (8,)),
    ("Explain policies in the handbook", ()),
)


def make(call, title, steps, **fields):
    """An epic and its `steps`, each a title and the places of those it follows. Returns all the ids."""
    with call.writing():
        plan = call.add(TaskRow, "create", {"title": title, "type": "epic", "priority": 1, **fields})
        made = []
        for name, after in steps:
            made.append(tasks.create(call, name, parent=plan, deps=[made[one] for one in after]).id)
    return plan, *made


def build(repo):
    """Fill a store in `repo`. Returns the person's session, whose clock stands still."""
    ids.seed(11)
    clock = Clock(shop.START)
    dev = Session.create(repo, clock=clock)
    amber, birch, cedar = (
        Session.open(repo, name, clock) for name in ("claude-amber", "codex-birch", "gemini-cedar")
    )

    def step(who, operation, *args, minutes=1, **kwargs):
        clock.advance(minutes=minutes)
        return who.run(operation, *args, **kwargs)

    _, audit, table, engine, backfill, orders, *_ = step(dev, make, "Replace roles with policies", _STEPS)
    release = [("Write the changelog", ()), ("Tag and publish", (0,))]
    for version, closed in (("2.3", 2), ("2.4", 1)):
        run = {"workflow": "release", "variables": {"version": version}}
        _, *own = step(dev, make, f"Release {version}", release, **run)
        step(dev, status.close, own[:closed])

    step(amber, claims.claim, audit)
    step(amber, status.close, [audit], minutes=14)
    step(amber, claims.claim, table)
    step(amber, handoffs.hand_off, table, done="Schema", next="Add the index", to="codex-birch", minutes=9)
    step(birch, claims.claim, table)
    step(birch, status.close, [table], minutes=6)
    step(amber, claims.claim, engine)
    step(amber, evidence.report, engine, "pytest tests/policy", exit_code=1, minutes=12)
    step(amber, evidence.report, engine, "pytest tests/policy", exit_code=0, minutes=6)
    step(amber, handoffs.submit, engine, done="Rules are read in order")
    step(dev, reviews.send_back, engine, reason="Deny must win over allow", minutes=3)
    step(amber, evidence.report, engine, "pytest tests/policy", exit_code=0, minutes=7)
    step(amber, handoffs.submit, engine, done="Deny wins")
    step(cedar, claims.claim, backfill)
    step(dev, reviews.approve, engine, minutes=2)
    step(birch, claims.claim, orders)
    clock.advance(minutes=6)
    for agent in (amber, birch, cedar):
        agent.close()
    ids.seed()
    return dev
