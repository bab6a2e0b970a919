"""A small believable project, the same on every run, for snapshots and screenshots."""

from datetime import UTC, datetime

from tests.support import Clock, commit, worktree
from waypost.db.events import ids
from waypost.operations import claims, handoffs, knowledge, messages, status, tasks
from waypost.session import Session

START = datetime(2027, 3, 1, 9, tzinfo=UTC).timestamp()

_PASSKEYS = """\
Let a returning customer sign in with a **passkey** in place of a password.

- `POST /auth/passkey/challenge` issues a single-use challenge
- `POST /auth/passkey/verify` checks it and starts the session
"""
_VERIFY = """\
def verify(request):
    challenge = challenges.get(request.challenge_id)
    user = users.by_handle(request.user_handle)
    return sessions.start(user)
"""
_VERIFIED = """\
def verify(request):
    challenge = challenges.take(request.challenge_id)
    if challenge is None:
        raise Replayed(request.challenge_id)
    user = users.by_credential(request.credential_id)
    return sessions.start(user)
"""
_REPLAY_TEST = """\
def test_a_replay_is_refused(signed):
    verify(signed)
    with raises(Replayed):
        verify(signed)
"""
_BACKLOG = (
    ("Retry failed payment webhooks", "feature", 1, "billing"),
    ("Cart total is a cent out with two coupons", "bug", 1, "cart"),
    ("Paginate the order history", "task", 2, "api"),
    ("Rate-limit password resets", "task", 2, "auth"),
    ("Search ignores accents in product names", "bug", 2, "search"),
    ("Email a receipt after a refund", "feature", 2, "billing"),
    ("Move to the new tax API", "chore", 3, "billing"),
    ("Cache category pages", "task", 3, "api"),
    ("Drop the unused wishlist tables", "chore", 4, "db"),
)


def build(repo, needy=False):
    """Fill a store in `repo`. Returns the person's session, whose clock stands still.

    With `needy`, the agents go on until the Inbox has most kinds of item.
    """
    if needy:
        commit(repo, {"auth/passkey.py": _VERIFY}, "Sketch passkeys")
    ids.seed(7)
    clock = Clock(START)
    dev = Session.create(repo, clock=clock)
    amber = Session.open(worktree(repo, "passkeys"), "claude-amber", clock)
    birch = Session.open(worktree(repo, "invoices"), "codex-birch", clock)
    cedar = Session.open(worktree(repo, "uploads"), "gemini-cedar", clock)

    def step(who, operation, *args, minutes=1, **kwargs):
        clock.advance(minutes=minutes)
        return who.run(operation, *args, **kwargs)

    cents = step(dev, knowledge.add_invariant, "Money is stored in integer cents")
    step(dev, knowledge.add_invariant, "Never log a token or a card number")
    step(dev, knowledge.remember, "Run `make fixtures` before the tests", key="test-db")
    step(dev, knowledge.decide, "Stay on Postgres for search", why="One less service to run.")
    epic = step(dev, tasks.create, "Passwordless sign-in", type="epic", priority=1).id
    login = step(
        *(dev, tasks.create, "Passkey login endpoint"),
        description=_PASSKEYS,
        type="feature",
        priority=1,
        labels=["auth"],
        parent=epic,
        acceptance=["A replayed challenge is refused", "Password sign-in still works"],
    ).id
    step(dev, tasks.create, "Release 2.4", priority=1, deps=[login])
    rotate = step(dev, tasks.create, "Rotate refresh tokens", priority=1, labels=["auth"]).id
    invoices = step(dev, tasks.create, "Invoices as PDF", type="feature", labels=["billing"]).id
    upload = step(dev, tasks.create, "Flaky image upload test", type="bug").id
    wallet = step(dev, tasks.create, "Wallet payments at checkout", type="feature").id
    step(dev, status.block, wallet, reason="merchant account pending")
    for title, kind, priority, label in _BACKLOG:
        step(dev, tasks.create, title, type=kind, priority=priority, labels=[label])

    step(cedar, claims.claim, upload)
    step(cedar, knowledge.remember, "The upload mock needs port 9010 free", key="upload-mock")
    step(birch, claims.claim, rotate)
    step(birch, handoffs.hand_off, rotate, done="Token table", next="Revoke the family on reuse", minutes=9)
    step(amber, claims.claim, login)
    step(birch, claims.claim, invoices)
    step(birch, knowledge.decide, "Render invoices from HTML", why="Designers can edit it.", minutes=6)
    step(
        *(amber, knowledge.decide, "Keep the old cookie name"),
        why="Renaming it would sign every customer out.",
        rejected=["A __Host- prefix: breaks the checkout subdomain"],
        task=login,
        minutes=8,
    )
    found = "Session expiry drops the Secure flag"
    step(amber, tasks.create, found, type="bug", priority=0, deps=[f"discovered-from:{login}"], minutes=4)
    step(amber, messages.note, login, "Safari sends no `userHandle`, so look the user up by credential id.")
    step(birch, knowledge.remember, "Staging resets every night at 02:00 UTC", key="staging", minutes=3)
    step(
        *(amber, handoffs.checkpoint, login),
        done="Challenge route and credential storage",
        next="Verify the attestation chain against the vendor list",
        minutes=2,
    )
    if needy:
        files = {"auth/passkey.py": _VERIFIED, "tests/test_passkey.py": _REPLAY_TEST}
        commit(repo.parent / "passkeys", files, "Make each challenge single-use")
        step(
            *(amber, handoffs.submit, login),
            done="Both routes work, and a challenge can be used once.",
            tried="Looking users up by `userHandle`: Safari sends none.",
            unsure="Whether five minutes is too long for a challenge.",
        )
        sizes = ["A4 everywhere", "Letter in the US, A4 elsewhere"]
        step(birch, messages.ask, "Which paper size for invoices?", options=sizes, hold=True)
        step(birch, knowledge.edit_invariant, cents.id, "Money is stored in integer minor units")
        step(amber, messages.tell, "person", "The staging certificate expires on Friday")
    clock.advance(seconds=8)
    for agent in (amber, birch, cedar):
        agent.close()
    ids.seed()
    return dev
