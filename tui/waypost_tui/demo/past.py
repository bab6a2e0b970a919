"""Lists what happened in the shop before the demo opens, and what already waits in the Inbox."""

from waypost_tui.demo.reviewing import Submit
from waypost_tui.demo.steps import (
    Job,
    ask,
    checkpoint,
    close,
    commit,
    decide,
    edit,
    hand_off,
    note,
    remember,
    run,
    tell,
    together,
    verify,
)
from waypost_tui.demo.submissions import COUPONS, FREE_DELIVERY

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
                    when="saving baskets, wishlists or sessions; adding a cache",
                ),
                commit("Store carts for 30 days", "shop/cart.py", "KEEP_DAYS = 30"),
                together(
                    verify("pytest tests/test_cart.py", "6 passed"),
                    Submit("Carts last 30 days and follow the buyer through sign-in."),
                ),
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
                    when="marking orders paid; orders stuck as pending",
                ),
                remember("sandbox-cards", "In the payment sandbox, any amount ending in 02 is declined."),
                decide(
                    "one-price",
                    "Work out every total in quote()",
                    "The cart and the charge once differed, because each did its own sums.",
                    "Adjusting the total at payment: the buyer is charged what they never saw",
                    paths=["shop/pricing.py"],
                    when="adding a fee, a discount or a tax",
                ),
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
                    when="autocomplete, synonyms, typos or slow product lookups",
                ),
                commit("Add the search index", "shop/search.py", 'WEIGHTS = {"name": "A", "notes": "B"}'),
                commit("Poll less often, to spare the database", "shop/payments.py", "POLL_SECONDS = 60"),
                note("The slowest of last week's 200 top queries now takes 31 ms."),
                close("Names and tasting notes are indexed."),
            ],
        ),
    ),
)


# Each with its agent, and how many of its steps are played before the demo opens.
BEGUN = (
    (
        "codex-birch",
        2,
        Job(
            "postcodes",
            "Check postcodes before payment",
            "Eleven parcels came back last month with an address that does not exist.",
            priority=3,
            labels=["delivery"],
            steps=[
                commit("Check German postcodes", "shop/address.py", 'POSTCODES = {"DE": r"\\d{5}"}'),
                hand_off(
                    "German postcodes are checked as they are typed",
                    "Add the Dutch format",
                    tried="The carrier's address service, which takes 900 ms a call",
                    unsure="Whether a failed check should stop the order or only warn",
                ),
                commit("Check Dutch postcodes", "shop/address.py", 'POSTCODES["NL"] = r"\\d{4} ?[A-Z]{2}"'),
                close("Both countries' postcodes are checked."),
            ],
        ),
    ),
    ("claude-amber", len(FREE_DELIVERY.steps), FREE_DELIVERY),
    ("gemini-coral", len(COUPONS.steps), COUPONS),
    (
        "claude-dune",
        2,
        Job(
            "guests",
            "Check out without an account",
            "A quarter of new buyers leave at the sign-up form.",
            type="feature",
            priority=1,
            labels=["cart"],
            steps=[
                together(
                    # Each is warned of, for the person to find: a rejected option, and a duplicate.
                    decide(
                        "guest-carts",
                        "Keep a guest's cart in a signed cookie",
                        "A guest has no account to keep it under.",
                        when="changing what a guest's cart holds",
                    ),
                    remember("test-db", "Start Postgres with `make db` before `make test`."),
                    checkpoint("Guests can reach the payment form", "Settle what a known email does"),
                ),
                *ask(
                    "A guest types an email that already has an account. What should happen?",
                    "Take the order and attach it to that account",
                    "Ask them to sign in first",
                    "Take the order and keep it apart",
                ),
                commit("Let guests check out", "shop/guests.py", "GUEST_ORDER_LINK_DAYS = 90"),
                tell("all", "Orders can now have no account. Check `order.account` before you use it."),
                close("Guests can pay, and get a link to their order."),
            ],
        ),
    ),
)

# It makes the review the item with the most work waiting on it.
NEWSLETTER = Job(
    "newsletter",
    "Put a coupon in the spring newsletter",
    "One code for everyone, good until the end of May.",
    labels=["email"],
    after=["coupons"],
    steps=[
        commit("Add the spring code", "shop/newsletter.py", 'COUPON = "SPRING"'),
        tell("person", "The spring newsletter is ready to send whenever you like."),
        close("The code is in the template."),
    ],
)

_DATE_TEST = "pytest tests/test_dates.py"
_DATE_FAILURE = """\
E   assert date(2026, 3, 28) == date(2026, 3, 30)
FAILED tests/test_dates.py::test_a_friday_order_arrives_on_monday
1 failed, 6 passed in 0.21s"""
DELIVERY_DATE_TRIES = 8
# Its agent fails the same test at each try. Whoever takes the task over plays the rest.
DELIVERY_DATES = Job(
    "delivery-dates",
    "Promise no delivery on a weekend",
    "The cart promises Saturday for an order on Friday, but the carrier delivers on weekdays.",
    type="bug",
    labels=["delivery"],
    steps=[
        *(
            together(edit("shop/dates.py", f"CUT_OFF_HOUR = {9 + hour}"), run(_DATE_TEST, _DATE_FAILURE, 1))
            for hour in range(DELIVERY_DATE_TRIES)
        ),
        commit("Count weekdays only", "shop/dates.py", "DELIVERY_DAYS = range(5)"),
        close("The cut-off hour was never the fault: weekends were counted."),
    ],
)
