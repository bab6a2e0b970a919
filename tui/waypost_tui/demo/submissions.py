"""Holds the two pieces of work that wait for the person's review. They clash in `shop/pricing.py`."""

from waypost_tui.demo import submitted_code as code
from waypost_tui.demo.reviewing import Fix, Submit
from waypost_tui.demo.shop_code import locked
from waypost_tui.demo.steps import (
    Edit,
    Job,
    change,
    check,
    decide,
    move,
    read,
    reword,
    run_tests,
    together,
    verify,
)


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

_VIEWS = "shop/views.py"
_COUPON_IN_THE_PAGES = (
    _before(_VIEWS, "from shop.pricing", "from shop import coupons\n"),
    Edit(_VIEWS, "cart_page(request):", 'cart_page(request, refusal=""):'),
    _before(_VIEWS, "    try:", "    coupon, dropped = kept_coupon(request)\n"),
    Edit(_VIEWS, "cart.country)\n", "cart.country, coupon)\n"),
    Edit(_VIEWS, "quote=priced", "quote=priced, coupon=coupon, refusal=refusal or dropped"),
    _before(
        _VIEWS,
        "    with request.db",
        "    coupon, dropped = kept_coupon(request)\n"
        "    if dropped:\n        return cart_page(request, dropped)\n",
    ),
    Edit(
        _VIEWS,
        "cart.country))\n",
        "cart.country, coupon))\n"
        "        if coupon:\n            coupons.redeem(request.db, coupon, order.number)\n",
    ),
    _before(_VIEWS, "def place_order", code.APPLYING),
    _before(_VIEWS, '    "POST /checkout"', '    "POST /cart/coupon": apply_coupon,\n'),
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
                Edit(_CODES, "", code.COUPONS),
                Edit("migrations/0007_coupons.sql", "", code.TABLES),
                Edit(_CODE_TESTS, "", code.COUPON_TESTS),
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
                *_COUPON_IN_THE_PAGES,
                _before("templates/cart.html", "  <tr>\n    <td>Delivery", code.COUPON_ROW),
                _before("templates/cart.html", '<a class="button"', code.COUPON_FORM),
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
                Edit("shop/delivery.py", "", code.DELIVERY),
                Edit("tests/test_delivery.py", "", code.DELIVERY_TESTS),
                *_FREE_IN_THE_TOTAL,
            ),
            verify("python3 -m unittest", "Ran 6 tests\n\nOK"),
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
