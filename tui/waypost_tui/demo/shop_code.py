"""Holds the shop's files as they are in its first commit. Its tests run on any Python 3."""

_MONEY = '''"""Amounts of money, which are always whole cents."""


def euros(cents: int) -> str:
    """Write an amount as a buyer reads it, such as 12.50 EUR."""
    sign = "-" if cents < 0 else ""
    whole, rest = divmod(abs(cents), 100)
    return f"{sign}{whole}.{rest:02} EUR"
'''

_PROMO = '''"""Promotions."""

# The fewest bags of one coffee, and the percentage that they take off.
BULK_STEPS = ((12, 10), (6, 5))


def bulk_percent(bags: int) -> int:
    """Return the best step that this many bags reach."""
    for fewest, percent in BULK_STEPS:
        if bags >= fewest:
            return percent
    return 0


def bulk_saving(cents: int, bags: int) -> int:
    """Return what comes off a line that costs `cents` in all."""
    return cents * bulk_percent(bags) // 100
'''

_PRICING = '''"""What an order costs, from its lines to the amount that is charged."""

from dataclasses import dataclass

from shop.promo import bulk_saving

# By country: the first kilogram, and each further one that is begun.
POSTAGE = {"DE": (490, 100), "NL": (690, 150), "AT": (790, 150)}


class NoDelivery(ValueError):
    """We do not send parcels to that country."""


@dataclass(frozen=True)
class Line:
    name: str
    unit_cents: int
    bags: int
    grams: int = 250

    @property
    def cents(self) -> int:
        full = self.unit_cents * self.bags
        return full - bulk_saving(full, self.bags)


@dataclass(frozen=True)
class Quote:
    lines: tuple
    goods: int
    delivery: int
    total: int


def quote(lines, country: str) -> Quote:
    """Price an order. The cart, the payment and the receipt all use this."""
    goods = sum(line.cents for line in lines)
    delivery = postage(lines, country)
    return Quote(tuple(lines), goods, delivery, goods + delivery)


def weight(lines) -> int:
    """Return the parcel's weight in grams, with its box."""
    return 120 + sum(line.grams * line.bags for line in lines)


def postage(lines, country: str) -> int:
    """Return what the carrier charges for these lines."""
    if country not in POSTAGE:
        raise NoDelivery(f"We do not deliver to {country} yet.")
    first, further = POSTAGE[country]
    kilograms = -(-weight(lines) // 1000)
    return first + further * (kilograms - 1)
'''

_RECEIPT = '''"""The receipt, as plain text for email."""

from shop.money import euros

WIDTH = 44


def row(label: str, cents: int) -> str:
    amount = euros(cents)
    return label[: WIDTH - len(amount) - 1].ljust(WIDTH - len(amount)) + amount


def render(number: int, quote) -> str:
    rows = [f"Order {number}", ""]
    rows += [row(f"{line.bags} x {line.name}", line.cents) for line in quote.lines]
    rows.append(row("Delivery", quote.delivery))
    rows += ["-" * WIDTH, row("Total", quote.total)]
    return "\\n".join(rows)
'''

_VIEWS = '''"""The pages from the cart to payment."""

from shop.pricing import NoDelivery, quote


def cart_page(request):
    cart = request.cart
    try:
        priced = quote(cart.lines, cart.country)
    except NoDelivery as error:
        return request.render("no_delivery.html", reason=str(error))
    return request.render("cart.html", quote=priced)


def set_bags(request):
    bags = max(0, min(int(request.form["bags"]), 48))
    request.cart.set_bags(request.form["product"], bags)
    return request.redirect("/cart")


def place_order(request):
    cart = request.cart
    if not cart.lines:
        return request.redirect("/cart")
    with request.db:
        order = request.orders.add(quote(cart.lines, cart.country))
    return request.redirect(f"/pay/{order.number}")


ROUTES = {
    "GET /cart": cart_page,
    "POST /cart/bags": set_bags,
    "POST /checkout": place_order,
}
'''

_CART_PAGE = """{% extends "base.html" %}
{% block main %}
<h1>Your cart</h1>
<table class="cart">
  {% for line in quote.lines %}
  <tr>
    <td>{{ line.bags }} &times; {{ line.name }}</td>
    <td class="amount">{{ line.cents | euros }}</td>
  </tr>
  {% endfor %}
  <tr>
    <td>Delivery</td>
    <td class="amount">{{ quote.delivery | euros }}</td>
  </tr>
  <tr class="total">
    <td>Total</td>
    <td class="amount">{{ quote.total | euros }}</td>
  </tr>
</table>
<a class="button" href="/checkout">Check out</a>
{% endblock %}
"""

_PRICING_TESTS = """from unittest import TestCase

from shop.pricing import Line, NoDelivery, quote
from shop.promo import bulk_percent

HOUSE = Line("House blend", 890, bags=2)


class PricingTest(TestCase):
    def test_the_total_is_goods_and_delivery(self):
        self.assertEqual(quote([HOUSE], "DE").total, 1780 + 490)

    def test_a_second_kilogram_costs_more(self):
        self.assertEqual(quote([HOUSE, HOUSE], "NL").delivery, 690 + 150)

    def test_six_bags_are_cheaper(self):
        self.assertEqual([bulk_percent(bags) for bags in (5, 6, 12)], [0, 5, 10])

    def test_other_countries_are_refused(self):
        with self.assertRaises(NoDelivery):
            quote([HOUSE], "NZ")
"""

_PROJECT = """[tool.poetry]
name = "shop"
version = "1.4.0"

[tool.poetry.dependencies]
python = "^3.9"
jinja2 = "^3.1"
"""


def locked(name: str, version: str, description: str) -> str:
    """Return a package's entry in the lock file."""
    fields = f'name = "{name}"\nversion = "{version}"\ndescription = "{description}"\noptional = false'
    return f"[[package]]\n{fields}\n\n"


FILES = {
    ".gitignore": "__pycache__/\n",
    "README.md": "# shop\n\nA small online shop for coffee beans.\n",
    "poetry.lock": locked("jinja2", "3.1.4", "Templates")
    + locked("markupsafe", "2.1.5", "Escaping for HTML")
    + '[metadata]\nlock-version = "2.0"\ncontent-hash = "5d1c07be92a4f368"\n',
    "pyproject.toml": _PROJECT,
    "shop/cart.py": '"""The basket and its totals."""\n',
    "shop/money.py": _MONEY,
    "shop/payments.py": '"""Charging and refunding through the payment provider."""\n',
    "shop/pricing.py": _PRICING,
    "shop/promo.py": _PROMO,
    "shop/receipt.py": _RECEIPT,
    "shop/search.py": '"""Finding products."""\n',
    "shop/stock.py": '"""What is on the shelves."""\n',
    "shop/views.py": _VIEWS,
    "templates/cart.html": _CART_PAGE,
    "tests/__init__.py": "",
    "tests/test_pricing.py": _PRICING_TESTS,
}
