"""Front matter, valid YAML or not."""

from waypost.util import front_matter

WRITTEN = {
    "Scales: a guide to #12  # why": "Scales: a guide to #12",
    '"Scales: a guide" # why': "Scales: a guide",
    "*.py": "*.py",
    "[*.py, 'a, b']": ["*.py", "a, b"],
    "\n- *.py\n- src/**": ["*.py", "src/**"],
    "[WIP] Scales": "[WIP] Scales",
    "{{name}}": "{{name}}",
    "1.10": "1.10",
    "null": "",
    "": "",
    ">-\n  Two\n  lines": "Two lines",
    "\n  unit: g\n  sizes: [1, no]": {"unit": "g", "sizes": ["1", "no"]},
    "\n  - &a [x, x]\n  - [*a, *a]": ["&a [x, x]", "[*a, *a]"],
    "[" * 2000: "[" * 2000,
}


def test_a_value_is_read_as_yaml_or_else_as_written():
    for written, value in WRITTEN.items():
        text = f"---\nkey: {written}\nnext: one\n---\nText"
        assert front_matter.read(text) == ({"key": value, "next": "one"}, "Text")


def test_a_divider_is_not_front_matter():
    for text in ("", "---\nSome words.\n---\n", "---\nkey: never closed"):
        assert front_matter.read(text) == ({}, text)
