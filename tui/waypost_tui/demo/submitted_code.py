"""Holds the code that the work in `submissions.py` adds to the shop."""

COUPONS = '''"""Coupon codes: finding one, checking it, and what it takes off."""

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

TABLES = """-- Codes are kept in capitals. With no uses_left, a code has no limit.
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

COUPON_TESTS = """import sqlite3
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

COUPON_ROW = """  {% if quote.saving %}
  <tr class="saving">
    <td>Coupon {{ coupon.code }}</td>
    <td class="amount">{{ -quote.saving | euros }}</td>
  </tr>
  {% endif %}
"""

COUPON_FORM = """<form method="post" action="/cart/coupon">
  <label for="code">Coupon code</label>
  <input id="code" name="code" autocomplete="off" aria-describedby="refusal">
  <button>Apply</button>
  <p id="refusal" role="alert">{{ refusal }}</p>
</form>
"""

APPLYING = '''def coupon_for(request, code: str):
    """Return the coupon, if it is good for the cart as it is now."""
    coupon = coupons.find(request.db, code)
    coupon.check(sum(line.cents for line in request.cart.lines), coupons.shop_day())
    return coupon


def kept_coupon(request):
    """Return the cart's coupon, and why it was dropped if it no longer holds."""
    if not request.cart.code:
        return None, ""
    try:
        return coupon_for(request, request.cart.code), ""
    except coupons.Refused as refusal:
        request.cart.code = None
        return None, str(refusal)


def apply_coupon(request):
    """A second code takes the place of the first."""
    try:
        request.cart.code = coupon_for(request, request.form["code"]).code
    except coupons.Refused as refusal:
        return cart_page(request, str(refusal))
    return request.redirect("/cart")


'''

DELIVERY = '''"""When delivery is free."""

# By country, what the goods must cost. Elsewhere the postage is too dear to give away.
FREE_FROM = {"DE": 4000, "NL": 6000}


def is_free(goods: int, country: str) -> bool:
    return country in FREE_FROM and goods > FREE_FROM[country]
'''

DELIVERY_TESTS = """from unittest import TestCase

from shop.pricing import Line, quote

FIVE_BAGS = [Line("House blend", 890, bags=5)]


class DeliveryTest(TestCase):
    def test_a_large_order_goes_free(self):
        self.assertEqual(quote(FIVE_BAGS, "DE").total, 4450)

    def test_austria_always_pays(self):
        self.assertEqual(quote(FIVE_BAGS, "AT").delivery, 940)
"""
