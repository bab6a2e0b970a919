"""Holds the two pieces of work that wait for the person's review. They clash in `shop/pricing.py`."""

from waypost_tui.demo.reviewing import Fix, Submit
from waypost_tui.demo.shop_code import locked
from waypost_tui.demo.steps import Edit, Job, change, check, decide, move, read, reword, run_tests, together

_COUPONS = '''"""Coupon codes: finding one, checking it, and what it takes off."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Optional
from zoneinfo import ZoneInfo

from shop.money import euros


class Refused(ValueError):
    """The coupon cannot be used. The message is shown to the buyer."""


@dataclass(frozen=True)
class Coupon:
    code: str
    percent: int
    last_day: date
    least_cents: int = 0
    uses_left: Optional[int] = None

    def check(self, cents: int, today: date) -> None:
        """Refuse an order that this coupon is not good for."""
        if today >= self.last_day:
            raise Refused(f"{self.code} ended on {self.last_day:%d %B}.")
        if self.uses_left == 0:
            raise Refused(f"{self.code} has been used up.")
        if cents < self.least_cents:
            missing = euros(self.least_cents - cents)
            raise Refused(f"Add {missing} more to use {self.code}.")

    def saving(self, cents: int) -> int:
        """Return what comes off goods that cost this much."""
        return round(cents * self.percent / 100)


def shop_day() -> date:
    """Return today's date at the shop. The servers keep UTC."""
    return datetime.now(ZoneInfo("Europe/Berlin")).date()


def find(db, typed: str) -> Coupon:
    """Look up the code that a buyer typed."""
    row = db.execute(
        "SELECT code, percent, last_day, least_cents, uses_left"
        " FROM coupons WHERE code = ?",
        (typed,),
    ).fetchone()
    if row is None:
        raise Refused("We do not know that code.")
    code, percent, last_day, least_cents, uses_left = row
    return Coupon(code, percent, date.fromisoformat(last_day), least_cents, uses_left)


def redeem(db, coupon: Coupon, order: int) -> None:
    """Count one use, in the transaction that saves the order."""
    counted = db.execute(
        "UPDATE coupons SET uses_left = uses_left - 1"
        " WHERE code = ? AND (uses_left IS NULL OR uses_left > 0)",
        (coupon.code,),
    )
    if not counted.rowcount:
        raise Refused(f"{coupon.code} has been used up.")
    db.execute("INSERT INTO redemptions VALUES (?, ?)", (order, coupon.code))
'''

_TABLES = """-- Codes are kept in capitals. With no uses_left, a code has no limit.
CREATE TABLE coupons (
    code        TEXT PRIMARY KEY CHECK (code = upper(code)),
    percent     INTEGER NOT NULL CHECK (percent BETWEEN 1 AND 50),
    last_day    TEXT NOT NULL,
    least_cents INTEGER NOT NULL DEFAULT 0,
    uses_left   INTEGER CHECK (uses_left >= 0)
);

-- The key allows one coupon for each order.
CREATE TABLE redemptions (
    order_id INTEGER PRIMARY KEY,
    code     TEXT NOT NULL REFERENCES coupons (code)
);
"""

_COUPON_TESTS = """import sqlite3
from dataclasses import replace
from datetime import date
from pathlib import Path
from unittest import TestCase

from shop.coupons import Coupon, Refused, find, redeem
from shop.pricing import Line, quote

SPRING = Coupon("SPRING", 15, last_day=date(2030, 5, 31))
MAY_DAY = date(2030, 5, 1)


class CouponTest(TestCase):
    def test_it_takes_its_percentage_off(self):
        self.assertEqual(SPRING.saving(2000), 300)

    def test_delivery_is_not_discounted(self):
        priced = quote([Line("Huila", 1000, bags=2)], "DE", SPRING)
        self.assertEqual((priced.saving, priced.total), (300, 1700 + 490))

    def test_an_expired_code_is_refused(self):
        with self.assertRaisesRegex(Refused, "ended on 31 May"):
            SPRING.check(2000, date(2030, 6, 1))

    def test_a_small_order_is_told_what_is_missing(self):
        with self.assertRaisesRegex(Refused, "Add 5.00 EUR more"):
            replace(SPRING, least_cents=2500).check(2000, MAY_DAY)


class StoredCouponTest(TestCase):
    def setUp(self):
        self.db = sqlite3.connect(":memory:")
        self.addCleanup(self.db.close)
        self.db.executescript(Path("migrations/0007_coupons.sql").read_text())
        self.db.execute("INSERT INTO coupons VALUES ('SPRING', 15, '2030-05-31', 0, 1)")

    def test_an_unknown_code_is_refused(self):
        with self.assertRaisesRegex(Refused, "do not know"):
            find(self.db, "WINTER")

    def test_the_last_use_goes_to_one_order(self):
        coupon = find(self.db, "SPRING")
        redeem(self.db, coupon, order=1041)
        with self.assertRaisesRegex(Refused, "used up"):
            redeem(self.db, coupon, order=1042)
"""

_COUPON_ROW = """  {% if quote.saving %}
  <tr class="saving">
    <td>Coupon {{ coupon.code }}</td>
    <td class="amount">{{ -quote.saving | euros }}</td>
  </tr>
  {% endif %}
"""

_COUPON_FORM = """<form method="post" action="/cart/coupon">
  <label for="code">Coupon code</label>
  <input id="code" name="code" autocomplete="off" aria-describedby="refusal">
  <button>Apply</button>
  <p id="refusal" role="alert">{{ refusal }}</p>
</form>
"""

_DELIVERY = '''"""When delivery is free."""

# By country, what the goods must cost. Elsewhere the postage is too dear to give away.
FREE_FROM = {"DE": 4000, "NL": 6000}


def is_free(goods: int, country: str) -> bool:
    return country in FREE_FROM and goods > FREE_FROM[country]
'''

_DELIVERY_TESTS = """from unittest import TestCase

from shop.pricing import Line, quote

FIVE_BAGS = [Line("House blend", 890, bags=5)]


class DeliveryTest(TestCase):
    def test_a_large_order_goes_free(self):
        self.assertEqual(quote(FIVE_BAGS, "DE").total, 4450)

    def test_austria_always_pays(self):
        self.assertEqual(quote(FIVE_BAGS, "AT").delivery, 940)
"""


def _before(path: str, anchor: str, text: str) -> Edit:
    return Edit(path, anchor, text + anchor)


def _test(path: str, before: str, name: str, line: str) -> Edit:
    return _before(path, f"    def test_{before}", f"    def test_{name}(self):\n        {line}\n\n")


_PRICING, _CODES, _CODE_TESTS = "shop/pricing.py", "shop/coupons.py", "tests/test_coupons.py"

_BULK_IMPORT = Edit(_PRICING, "shop.promo", "shop.bulk")
_COUPON_IN_THE_TOTAL = Edit(
    _PRICING,
    "    return Quote(tuple(lines), goods, delivery, goods + delivery)",
    "    saving = coupon.saving(goods) if coupon else 0\n"
    "    return Quote(tuple(lines), goods, saving, delivery, goods - saving + delivery)",
)
_FREE_IN_THE_TOTAL = (
    Edit(_PRICING, " import bulk_saving\n", " import bulk_saving\nfrom shop.delivery import is_free\n"),
    Edit(_PRICING, "delivery = postage(", "delivery = 0 if is_free(goods, country) else postage("),
)

# It has three faults, for the person to find, and its last commit came after its tests ran.
COUPONS = Job(
    "coupons",
    "Accept coupon codes",
    "The spring newsletter promises 15% off with a code.",
    type="feature",
    priority=1,
    labels=["cart"],
    acceptance=["A code takes its percentage off", "A code still works on its last day"],
    for_the_person=True,
    steps=[
        decide(
            "coupons",
            "Allow one coupon for each order",
            "The total then does not depend on the order in which codes are typed.",
            "Stacking codes: two newsletters would sell below cost",
            when="discounts, promotions, vouchers or gift cards",
            paths=[_CODES],
        ),
        together(
            read(_PRICING),
            move("shop/promo.py", "shop/bulk.py"),
            change(
                "Name the bulk discount for what it is",
                Edit("shop/bulk.py", "Promotions.", "The discount for buying many bags of one coffee."),
                _BULK_IMPORT,
                Edit("tests/test_pricing.py", "shop.promo", "shop.bulk"),
            ),
        ),
        together(
            change(
                "Take a coupon's percentage off",
                Edit(_CODES, "", _COUPONS),
                Edit("migrations/0007_coupons.sql", "", _TABLES),
                Edit(_CODE_TESTS, "", _COUPON_TESTS),
                _before(_PRICING, "    delivery: int\n", "    saving: int\n"),
                Edit(_PRICING, "country: str) -> Quote", "country: str, coupon=None) -> Quote"),
                _COUPON_IN_THE_TOTAL,
                Edit("pyproject.toml", "", 'tzdata = "^2024.1"\n'),
                _before("poetry.lock", "[metadata]", locked("tzdata", "2024.1", "Time zones")),
                Edit("poetry.lock", "5d1c07be92a4f368", "c83e61f0a7b2d945"),
            ),
            run_tests,
            check(1),
        ),
        together(
            change(
                "Show the coupon in the cart and on the receipt",
                _before("templates/cart.html", "  <tr>\n    <td>Delivery", _COUPON_ROW),
                _before("templates/cart.html", '<a class="button"', _COUPON_FORM),
                Edit("shop/receipt.py", "int, quote)", 'int, quote, code: str = "")'),
                _before(
                    "shop/receipt.py",
                    '    rows.append(row("Delivery"',
                    '    if quote.saving:\n        rows.append(row(f"Coupon {code}", -quote.saving))\n',
                ),
            ),
            reword("Money", "Money is integer cents, never a float. Discounts round down"),
        ),
        Submit(
            "A code takes its percentage off the goods, and shows in the cart and on the receipt. "
            "One that has ended or is used up is refused.",
            tried="Discounting each line, which lost up to a cent on every one",
            unsure="The last day of a coupon has no test",
            clashing=[_BULK_IMPORT, _COUPON_IN_THE_TOTAL],
            fixes=[
                Fix(
                    "A code now works through its last day, and a test says so.",
                    Edit(_CODES, "today >= self", "today > self"),
                    _test(
                        _CODE_TESTS, "an_exp", "the_last_day_counts", "SPRING.check(2000, SPRING.last_day)"
                    ),
                    meets=2,
                ),
                Fix(
                    "It stays in whole cents now, and rounds down.",
                    Edit(_CODES, "round(cents * self.percent / 100)", "cents * self.percent // 100"),
                    _test(
                        _CODE_TESTS, "deliv", "it_rounds_down", "self.assertEqual(SPRING.saving(999), 149)"
                    ),
                ),
                Fix(
                    "Spaces and small letters are forgiven now.",
                    Edit(_CODES, "(typed,)", "(typed.strip().upper(),)"),
                    _test(_CODE_TESTS, "an_unk", "case_is_forgiven", 'find(self.db, " spring")'),
                ),
            ],
        ),
    ],
)

FREE_DELIVERY = Job(
    "free-delivery",
    "Deliver large orders free",
    "Postage is the reason given for one abandoned cart in three.",
    type="feature",
    labels=["delivery"],
    acceptance=["Delivery in Germany is free from 40 EUR"],
    for_the_person=True,
    steps=[
        together(
            change(
                "Deliver large orders free",
                Edit("shop/delivery.py", "", _DELIVERY),
                Edit("tests/test_delivery.py", "", _DELIVERY_TESTS),
                *_FREE_IN_THE_TOTAL,
            ),
            run_tests,
            check(1),
        ),
        Submit(
            "Delivery is free from 40 EUR in Germany, and from 60 EUR in the Netherlands.",
            clashing=_FREE_IN_THE_TOTAL,
            fixes=[
                Fix(
                    "An order of exactly 40 EUR goes free now.",
                    Edit("shop/delivery.py", "goods >", "goods >="),
                )
            ],
        ),
    ],
)
