"""The live story. To add to it, add a job to BACKLOG or a step to a job; a new kind of step goes in steps.py.

Whoever holds a task plays its next step, so after a handoff or a crash another agent carries on.
"""

from collections.abc import Iterable, Iterator

from waypost_tui.demo import past
from waypost_tui.demo.reviewing import Submit
from waypost_tui.demo.steps import (
    Discover,
    Job,
    ask,
    checkpoint,
    close,
    commit,
    crash,
    decide,
    document,
    edit,
    hand_off,
    invariant,
    note,
    pick_up,
    remember,
    reword,
    run,
    say,
    tell,
    todos,
    together,
    verify,
)

# What each agent holds when the demo opens, with its first step played.
AT_WORK = {
    "claude-amber": "double-charge",
    "codex-birch": "reserve",
    "gemini-coral": "typos",
    "claude-dune": "vat",
}
AGENTS = tuple(AT_WORK)
# It has no process, so it stays as the opening leaves it until its lease lapses.
STUCK_AGENT = "codex-elm"

EPICS = (
    Job("checkout", "Checkout that people can trust", "From cart to receipt.", type="epic", priority=1),
    Job("search", "Search that finds the right beans", "One search in five finds nothing.", type="epic"),
)

_REFUNDS = """def refund(provider, order, line, cents):
    key = f"refund:{order.id}:{line.id}"
    for _ in range(3):
        try:
            return provider.refund(order.charge, cents, idempotency_key=key)
        except TimeoutError:
            continue
    raise TimeoutError(f"No answer about {key}")"""

_WEBHOOK = """`POST /hooks/payments`, signed in the `Signature` header.

```json
{"order": 1042, "status": "paid", "cents": 1189}
```

We answer 200 once the order is saved. The provider retries on any other answer."""

_STOCK_FAILURE = """E   assert 0 == 1
FAILED tests/test_stock.py::test_abandoned_checkout
1 failed, 5 passed in 0.41s"""

_REFUND_RETRY = Job(
    "refund-retry",
    "A retried refund is paid twice",
    "`refund()` retries on a timeout as `charge()` did, and sends no idempotency key either.",
    type="bug",
    priority=1,
    labels=["payments"],
    parent="checkout",
    found_in="double-charge",
    steps=[
        checkpoint("Reproduced with a forced timeout", "Key each refund by order and line"),
        commit("Send an idempotency key with refunds", "shop/refunds.py", _REFUNDS),
        note("Went through 90 days of refunds: none was paid twice in production."),
        Submit(
            "Refunds carry a key, as charges do.",
            unsure="A second partial refund of one line would reuse the key",
        ),
    ],
)

_ACCENTS = Job(
    "accents",
    "Searching for “cafe” misses “café”",
    "The index keeps accents, and most keyboards do not offer them.",
    type="bug",
    labels=["search"],
    parent="search",
    found_in="typos",
    steps=[
        checkpoint("61 products have an accent in their name", "Strip accents from index and query alike"),
        commit("Ignore accents in search", "shop/search.py", 'FILTERS = ["unaccent"]'),
        remember("reindex", "After changing search filters, run `make reindex`. It takes about a minute."),
        close("Both spellings find the same products."),
    ],
)

BACKLOG = (
    Job(
        "double-charge",
        "Double click on Pay charges twice",
        "Three buyers were charged twice last week.\n\n## To reproduce\n\n"
        "1. Throttle the network\n2. Click **Pay** twice\n3. `charge()` runs once for each click",
        type="bug",
        priority=0,
        labels=["payments"],
        parent="checkout",
        acceptance=["Two requests for one order make one charge", "A declined card can be tried again"],
        steps=[
            together(
                verify("pytest tests/test_payments.py", "FAILED test_double_click: 2 charges, expected 1", 1),
                checkpoint("Reproduced with two parallel requests", "Choose where to stop the second one"),
            ),
            decide(
                "idempotency",
                "Send an idempotency key with every charge",
                "The provider then drops repeats, whether they come from a click or from our own retry.",
                "Disabling the button: does nothing about retries or a second tab",
                "A lock on the order row: held for as long as the provider takes to answer",
                when="customers billed twice; refunds, subscriptions or timeouts at checkout",
            ),
            commit("Key each charge by order", "shop/payments.py", 'CHARGE_KEY = "{order}:{attempt}"'),
            Discover(_REFUND_RETRY),
            invariant("Every call that moves money carries an idempotency key", "shop/payments.py"),
            tell("claude-dune", "Charges are keyed by order now. A changed total needs a new attempt."),
            together(
                verify("pytest tests/test_payments.py", "14 passed"),
                close("Fifty parallel requests now make one charge."),
            ),
        ],
    ),
    Job(
        "reserve",
        "Reserve stock during checkout",
        "Two buyers can pay for the last bag. Hold it from the start of checkout until payment.",
        type="feature",
        priority=1,
        labels=["stock"],
        parent="checkout",
        acceptance=["The last bag is sold once", "An abandoned checkout frees its stock"],
        steps=[
            together(
                commit("Add the reservations table", "shop/stock.py", 'RESERVATIONS = "reservations"'),
                todos(
                    "Add the reservations table", "Expire reservations after 15 minutes", "Test two buyers"
                ),
                edit("shop/stock.py", "RESERVE_MINUTES = None"),
                run("pytest tests/test_stock.py", _STOCK_FAILURE, 1),
                say("The last bag is sold only once now. An abandoned checkout still keeps its stock."),
            ),
            crash,
            pick_up,
            decide(
                "reservations",
                "Reservations expire when stock is read",
                "A comparison with the clock cannot fall behind or fail to run.",
                "A job every minute: stock stays locked whenever the job is down",
                when="overselling, inventory counts or abandoned baskets",
            ),
            commit("Expire reservations", "shop/stock.py", "RESERVE_MINUTES = 15"),
            together(run("pytest tests/test_stock.py", "6 passed"), close("Stock is held for 15 minutes.")),
        ],
    ),
    Job(
        "typos",
        "Forgive typos in search",
        "“expresso” is our fourth most common query, and finds nothing.",
        type="feature",
        labels=["search"],
        parent="search",
        steps=[
            together(
                run("python scripts/empty_queries.py --days 30"),
                checkpoint("Collected 300 queries that found nothing", "Try trigram matching on them"),
            ),
            Discover(_ACCENTS),
            commit("Fall back to trigrams", "shop/search.py", "SIMILARITY = 0.4"),
            hand_off(
                "The trigram fallback rescues 212 of the 300 queries",
                "Rank exact matches above fuzzy ones",
                tried="A similarity of 0.3, which made “mocha” match “matcha”",
                unsure="Whether words under four letters should be fuzzy at all",
                to="claude-amber",
            ),
            checkpoint("Read the handoff; keeping 0.4", "Match short words exactly, then rank"),
            commit("Rank exact matches first", "shop/search.py", "SHORTEST_FUZZY_WORD = 4"),
            close("Typos are forgiven, and exact matches still come first."),
        ],
    ),
    Job(
        "vat",
        "VAT is a cent off on some invoices",
        "The invoice and the charge differ by a cent on about 2% of orders.",
        type="bug",
        priority=1,
        labels=["cart"],
        parent="checkout",
        steps=[
            checkpoint("The cart rounds the total; invoices round each line", "Make the two agree"),
            note("Order 1042 shows it: three lines of 3.33 at 19% give 1.89 by line and 1.90 in total."),
            decide(
                "rounding",
                "Round VAT on each line, half up",
                "A refund of one line then returns exactly what that line cost.",
                "Rounding the total: partial refunds no longer add up",
                when="invoices, tax reports or amounts that are a cent off",
            ),
            commit(
                "Round VAT per line",
                "shop/cart.py",
                "def vat(cents, rate):\n    return (cents * rate + 50) // 100",
            ),
            checkpoint("The cart rounds by line", "Replay last month's orders"),
            remember("vat-rates", "VAT rates live in the `tax_rates` table. Never copy one into code."),
            close("Last month's 1,900 orders all match their invoices."),
        ],
    ),
    Job(
        "webhooks",
        "Confirm payments without polling",
        "Buyers stare at a spinner for up to 20 seconds after paying.",
        type="feature",
        priority=1,
        labels=["payments"],
        parent="checkout",
        after=["double-charge"],
        steps=[
            checkpoint("Staging has a public address now", "Weigh webhooks against polling again"),
            decide(
                "settlement",
                "Confirm payments by signed webhook",
                "Staging can be reached now, and polling runs into the rate limit during a sale.",
                "Polling faster: the provider allows 100 requests a minute",
                when="marking orders paid; orders stuck as pending; a new gateway",
            ),
            together(
                commit("Accept payment webhooks", "shop/payments.py", 'WEBHOOK_PATH = "/hooks/payments"'),
                document("Payment webhook", "contract", _WEBHOOK),
            ),
            reword("Card numbers", "Only a card's last four digits may reach our logs or database"),
            hand_off(
                "The endpoint checks signatures and marks orders paid",
                "Handle a webhook that arrives before its order is saved",
                tried="Sleeping a second in the handler, which still fails under load",
            ),
            commit("Let the provider retry early webhooks", "shop/payments.py", "TOO_EARLY = 409"),
            remember(
                "sandbox-cards",
                "In the payment sandbox, an amount ending in 02 is declined, and 05 delays the webhook.",
            ),
            close("Orders are confirmed within a second."),
        ],
    ),
    Job(
        "receipts",
        "Email a receipt after payment",
        "Send it once the payment is confirmed, with the invoice attached.",
        type="feature",
        labels=["email"],
        parent="checkout",
        after=["webhooks", "vat"],
        steps=[
            checkpoint("The template renders as text and HTML", "Send it when the webhook arrives"),
            decide(
                "email",
                "Send email from an outbox table",
                "The row is saved with the order, so a receipt is neither lost nor sent for a rollback.",
                "Sending in the request: a slow mail server would time the webhook out",
                when="shipping notices, password resets or any message to a customer",
            ),
            commit("Queue receipts", "shop/outbox.py", "RETRY_MINUTES = [1, 5, 30]"),
            tell("person", "Receipts come from orders@example.com. Replies to them go nowhere yet."),
            close("Receipts go out within a minute."),
        ],
    ),
    Job(
        "low-stock",
        "Show “only 3 left” on product pages",
        "Count reserved bags as gone.",
        type="feature",
        priority=3,
        labels=["stock"],
        after=["reserve"],
        steps=[
            checkpoint("The count leaves out reservations", "Keep it out of the page cache"),
            commit("Show low stock", "shop/stock.py", "LOW_STOCK = 5"),
            close("Shown at five bags or fewer."),
        ],
    ),
    Job(
        "filters",
        "Filter by roast and origin",
        "Filters combine with the query, and show how many products each would leave.",
        type="feature",
        labels=["search"],
        parent="search",
        steps=[
            checkpoint("Counts come from one grouped query", "Decide where the chosen filters live"),
            decide(
                "filters",
                "Keep search filters in the URL",
                "Links can be shared, and the back button works.",
                "The session: two tabs would overwrite each other",
                when="sorting, paging or bookmarking a product list",
            ),
            *ask("What should a filter that leaves no products look like?", "Greyed out", "Hidden"),
            commit("Filter by roast and origin", "shop/search.py", 'FACETS = ["roast", "origin"]'),
            close("Both filters work, with counts."),
        ],
    ),
    Job(
        "flaky",
        "test_cart_expiry fails around midnight",
        "It failed four times this month, always between 23:00 and 00:00 UTC.",
        type="bug",
        labels=["tests"],
        steps=[
            checkpoint("It compares a local date with a UTC one", "Give the cart a clock"),
            commit("Freeze time in cart tests", "tests/test_cart.py", 'NOW = "2030-01-01T23:30Z"'),
            remember("frozen-time", "Tests that involve dates use the `clock` fixture, never the real time."),
            close("It passes at every hour of the day."),
        ],
    ),
    Job(
        "wallets",
        "Accept phone wallets",
        "Over half of all checkouts start on a phone.",
        type="feature",
        labels=["payments"],
        blocked="The provider has not verified our domain yet",
    ),
    Job(
        "gift-cards",
        "Sell gift cards",
        "Fixed amounts, delivered by email.",
        type="feature",
        priority=4,
        deferred="Not until the new checkout has run for a week",
    ),
)


def _with_discoveries(jobs: Iterable[Job]) -> Iterator[Job]:
    for job in jobs:
        yield job
        yield from _with_discoveries(step.job for step in job.steps if isinstance(step, Discover))


_EARLIER = (*(job for *_, job in (*past.FINISHED, *past.BEGUN)), past.NEWSLETTER, past.DELIVERY_DATES)
JOBS = {job.key: job for job in _with_discoveries((*EPICS, *BACKLOG, *_EARLIER))}
