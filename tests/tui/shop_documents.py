"""The shop's documents, for the pictures of the Docs screen."""

from tests.support import Clock, commit
from waypost.db.events import ids
from waypost.knowledge import staleness
from waypost.operations import documents
from waypost.session import Session
from waypost.views import listing

_SPEC = """\
A returning customer signs in with a **passkey**. Passwords keep working until 3.0.

## Rules

- A challenge can be used once, and expires after ten minutes
- Look the customer up by `userHandle`

## Flow

```mermaid
sequenceDiagram
    participant Browser
    Browser->>Shop: POST /auth/passkey/challenge
    Shop-->>Browser: "a single-use challenge"
    %% the device signs it
    Browser->>Shop: POST /auth/passkey/verify
```

```python
def verify(request):
    if (challenge := challenges.take(request.id)) is None:
        raise Replayed("used or expired", status=401)
```
"""
_OTHERS = (
    ("Checkout services", "diagram", "digraph shop {\n  cart -> payments\n}"),
    ("How orders are stored", "architecture", "One row an order, never updated."),
)


def fill(dev, repo):
    ids.seed(11)
    clock = Clock(dev.now().timestamp() - 600)
    (epic,) = dev.run(listing.page, "all", "type:epic").items
    commit(repo, {"api/payments.yaml": "openapi: 3.1.0\n"}, "Describe the payments API")
    with Session.open(repo, clock=clock) as person, Session.open(repo, "claude-amber", clock) as amber:
        person.run(documents.add, "Payments API", file="api/payments.yaml", type="contract")
        for title, kind, text in _OTHERS:
            clock.advance(minutes=1)
            person.run(documents.add, title, text=text, type=kind)
        clock.advance(minutes=1)
        spec = amber.run(documents.add, "Passkey sign-in", text=_SPEC, tasks=[epic.id], paths=["auth/*"])
        clock.advance(minutes=2)
        revised = _SPEC.replace("ten", "five").replace("`userHandle`", "credential id")
        amber.run(documents.edit, spec.id, text=revised)
    commit(repo, {"auth/passkey.py": "LIFETIME = 120\n"}, "Expire challenges after two minutes")
    dev.run(staleness.refresh)
    ids.seed()
