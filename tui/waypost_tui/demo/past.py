"""Lists what happened in the shop before the demo opens."""

from waypost_tui.demo.steps import Job, checkpoint, close, commit, decide, note, remember

FILES = {
    "README.md": "# shop\n\nA small online shop for coffee beans.\n",
    "shop/cart.py": '"""The basket and its totals."""\n',
    "shop/payments.py": '"""Charging and refunding through the payment provider."""\n',
    "shop/search.py": '"""Finding products."""\n',
    "shop/stock.py": '"""What is on the shelves."""\n',
}

INVARIANTS = {
    "Money is integer cents, never a float": ["shop/**"],
    "Card numbers never reach our logs or database": ["shop/payments.py"],
}

MEMORIES = {
    "run-tests": "`make test` needs Postgres: start it with `make db` first.",
    "deploys": "Main deploys to staging on every merge. Production waits for a tag.",
}

CHECKOUT_SPEC = """# Checkout

A buyer goes from cart to receipt in three pages, and is charged exactly once.

## States of an order

```mermaid
stateDiagram-v2
    cart --> reserved: checkout starts
    reserved --> paid: the provider confirms
    reserved --> cart: 15 minutes pass
    paid --> refunded
```

## What must hold

| When | Then |
|---|---|
| A request is repeated | It makes no second charge |
| Two buyers want the last bag | The first to start checkout has it |
| A payment is confirmed | The receipt shows the amount charged, to the cent |
"""

# Each with the agent that did it, oldest first.
FINISHED = (
    (
        "claude-amber",
        Job(
            "carts",
            "Keep carts between visits",
            "A cart is lost when the browser closes, and a third of buyers come back the next day.",
            type="feature",
            parent="checkout",
            labels=["cart"],
            steps=[
                decide(
                    "cart-storage",
                    "Keep carts in Postgres",
                    "They must survive a deploy, and we already run and back up Postgres.",
                    "Redis: one more service to run, for a table of a few thousand rows",
                    "A signed cookie: 4 KB holds only about thirty lines",
                ),
                commit("Store carts for 30 days", "shop/cart.py", "KEEP_DAYS = 30"),
                close("Carts last 30 days and follow the buyer through sign-in."),
            ],
        ),
    ),
    (
        "codex-birch",
        Job(
            "provider",
            "Take card payments",
            "Charge through the provider's hosted form, so that we never see a card number.",
            type="feature",
            priority=1,
            parent="checkout",
            labels=["payments"],
            steps=[
                checkpoint("The hosted form works in the sandbox", "Find out when a payment settles"),
                decide(
                    "settlement",
                    "Poll the provider for payment status",
                    "It needs no public endpoint, and ten orders an hour is little to poll for.",
                    "Webhooks: staging cannot be reached from outside yet",
                    paths=["shop/payments.py"],
                ),
                remember("sandbox-cards", "In the payment sandbox, any amount ending in 02 is declined."),
                commit("Charge cards through the hosted form", "shop/payments.py", "POLL_SECONDS = 20"),
                close("Sandbox payments go through from cart to receipt."),
            ],
        ),
    ),
    (
        "gemini-coral",
        Job(
            "index",
            "Index products for search",
            "Search is a `LIKE` over every product, and takes two seconds.",
            parent="search",
            labels=["search"],
            steps=[
                decide(
                    "search-engine",
                    "Search with Postgres full text",
                    "4,000 products fit easily, and the index changes in the same transaction as the row.",
                    "Elasticsearch: a cluster to look after, and an index that can fall behind",
                    "Filtering in the browser: the catalogue is 3 MB",
                ),
                commit("Add the search index", "shop/search.py", 'WEIGHTS = {"name": "A", "notes": "B"}'),
                note("The slowest of last week's 200 top queries now takes 31 ms."),
                close("Names and tasting notes are indexed."),
            ],
        ),
    ),
)
