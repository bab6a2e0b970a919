"""Lists what already waits in the Inbox when the demo opens."""

from waypost_tui.demo.steps import Job, checkpoint, close, commit, decide, hand_off, together, verify
from waypost_tui.demo.supervised import Submit, ask, reword, tell

_COUPONS = '''"""Coupon codes."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Coupon:
    code: str
    percent: int
    last_day: date


def discount(cents: int, coupon: Coupon, today: date) -> int:
    if today >= coupon.last_day:
        raise ValueError(f"{coupon.code} has expired")
    return cents * coupon.percent // 100'''

_COUPON_TESTS = """from datetime import date

from shop.coupons import Coupon, discount

SPRING = Coupon("SPRING", 15, last_day=date(2030, 5, 31))


def test_a_discount_rounds_down():
    assert discount(999, SPRING, date(2030, 5, 1)) == 149"""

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
    (
        "gemini-coral",
        5,
        Job(
            "coupons",
            "Accept coupon codes",
            "The spring newsletter promises 15% off with a code.",
            type="feature",
            priority=1,
            labels=["cart"],
            acceptance=["A code takes its percentage off", "A code still works on its last day"],
            steps=[
                decide(
                    "coupons",
                    "Allow one coupon for each order",
                    "The total then does not depend on the order in which codes are typed.",
                    "Stacking codes: two newsletters would sell below cost",
                ),
                # It fails the second criterion, for the person to find.
                commit("Take a coupon's percentage off", "shop/coupons.py", _COUPONS),
                together(
                    verify("pytest tests/test_coupons.py", "FAILED test_rounding: 150 != 149", 1),
                    commit("Test how discounts round", "tests/test_coupons.py", _COUPON_TESTS),
                    verify("pytest tests/test_coupons.py", "2 passed"),
                ),
                reword("Money", "Money is integer cents, never a float. Discounts round down"),
                Submit(
                    "A code takes its percentage off, and an expired one is refused.",
                    tests="tests/test_coupons.py",
                    tried="Discounting each line, which lost up to a cent on every one",
                    unsure="The last day of a coupon has no test",
                    flaw=("shop/coupons.py", "today >= coupon", "today > coupon"),
                ),
            ],
        ),
    ),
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
                checkpoint("Guests can reach the payment form", "Settle what a known email does"),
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
