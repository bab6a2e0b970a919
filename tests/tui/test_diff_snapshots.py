"""How a diff looks. `make snapshots` redraws these after an intended change."""

import pytest

from tests.support import commit, git, worktree
from waypost.operations import claims, handoffs, tasks

CART = '''"""The cart, and what it comes to."""

from decimal import Decimal


class Cart:
    def __init__(self):
        self.items = []

    def add(self, item, count=1):
        self.items.append((item, count))

    def total(self):
        # Prices are in cents.
        subtotal = sum(item.price * count for item, count in self.items)
        return Decimal(subtotal) / 100
'''
BEFORE = {
    "shop/cart.py": CART,
    "shop/vouchers.py": 'CODES = {"WELCOME": 10}\n',
    "web/src/total.ts": "export function label(total: number): string {\n  return `Total: ${total}`;\n}\n",
    "web/yarn.lock": "left-pad@1.2.0\n",
}
AFTER = {
    "shop/cart.py": CART.replace("total(self)", "total(self, coupon=None)").replace(
        "        return Decimal(subtotal) / 100",
        "        if coupon and coupon.is_valid():\n"
        '            subtotal -= min(subtotal, coupon.discount(subtotal, rounding="half-even", to="EUR"))\n'
        "        return Decimal(max(subtotal, 0)) / 100",
    ),
    "tests/test_cart.py": "def test_a_coupon_covers_it(cart, coupon):\n    assert cart.total(coupon) == 0\n",
    "web/src/total.ts": BEFORE["web/src/total.ts"].replace("${total}", "${total.toFixed(2)}"),
    "web/yarn.lock": "left-pad@1.3.0\n",
}
SMALL, LARGE = (80, 24), (200, 50)
VIEWS = {
    "dark-80x24": (SMALL, "5 d } } J"),
    "light-80x24": (SMALL, "T 5 d tab"),
    "colourless-80x24": (SMALL, "5 d } } J"),
    "dark-200x50": (LARGE, "5 d / c o u p o n enter"),
    "light-200x50": (LARGE, "T 5 d ] space k"),
    "colourless-200x50": (LARGE, "5 d }"),
}


@pytest.mark.parametrize("view", VIEWS)
def test_diff(view, dated_repo, person, agent, matches_snapshot, monkeypatch):
    if view.startswith("colourless"):
        monkeypatch.setenv("NO_COLOR", "1")
    commit(dated_repo, BEFORE)
    task, tree = person.run(tasks.create, "Coupons").id, worktree(dated_repo, "coupons")
    amber = agent("amber", tree)
    amber.run(claims.claim, task)
    git(tree, "mv", "shop/vouchers.py", "shop/coupons.py")
    (tree / "web/coupon.png").write_bytes(b"\x89PNG\0")
    commit(tree, AFTER)
    amber.run(handoffs.submit, task, done="Coupons come off the total")
    assert matches_snapshot(person, *VIEWS[view])
