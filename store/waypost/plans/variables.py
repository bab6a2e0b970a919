"""`{{NAME}}` placeholders. They are filled in after the file is read, so a value is never structure."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from waypost import limits
from waypost.errors import BadInput
from waypost.hints import Hint, Message
from waypost.plans.markdown import CODE_SPAN, Node
from waypost.plans.outline import BadPlan, Said
from waypost.util import front_matter

# `${{ x }}` belongs to GitHub Actions.
_PLACEHOLDER = re.compile(r"(\\?)(?<!\$)\{\{\s*([^\W\d][\w-]*)\s*\}\}")
_LIVE = re.compile(r"(?<!\$)\{\{([^\W\d][\w-]*)\}\}")
# Stands for the first brace of what is only text. No valid text holds a lone surrogate.
_BRACE = "\udb00"


class Variables:
    def __init__(self, given: Mapping[str, str], declaration: front_matter.Entry | None, head: str) -> None:
        self._given = {
            limits.name(name, "variable's name"): limits.text(value, f"value of {name[:60]}")
            for name, value in given.items()
        }
        self._declared = dict(_declared(declaration, head)) if declaration else {}
        defaults = {name: value for name, value in self._declared.items() if value is not None}
        self.values = defaults | self._given
        self.warnings: dict[str, Said] = {}  # one for each name
        self._first_use: dict[str, int] = {}

    def prepared(self, node: Node) -> Node:
        """Decide which of a block's placeholders are variables. `fill` replaces only those."""
        if not any("{{" in text for text in node.source):
            return node
        return replace(
            node,
            source=[self._prepare(node, text, line) for line, text in enumerate(node.source, node.line)],
            text=self._prepare(node, node.text, node.line),
            cells={name: self._prepare(node, text, node.line) for name, text in node.cells.items()},
            children=[replace(one, text=self._prepare(node, one.text, node.line)) for one in node.children],
        )

    def _prepare(self, node: Node, text: str, line: int) -> str:
        has_code = node.label.field not in ("paths", "documents", "after")  # there, backticks only quote
        quoted = {at for span in CODE_SPAN.finditer(text) if has_code for at in range(*span.span())}

        def decide(found: re.Match[str]) -> str:
            name, in_code = found[2], node.kind == "code" or found.start() in quoted
            is_known = name in self.values or name in self._declared
            if in_code and not (found[1] or self._declared):
                self.warnings.setdefault(name, Said(line, _in_code(name, is_known)))
            if in_code and not is_known:
                return found[0].replace("{", _BRACE, 1)
            if found[1]:
                return _BRACE + found[0][2:]
            self._first_use.setdefault(name, line)
            return "{{" + name + "}}"

        return _PLACEHOLDER.sub(decide, text)

    def require_matched(self, nodes: Sequence[Node]) -> None:
        if missing := [name for name in self._first_use if name not in self.values]:
            first = missing[0]
            raise BadPlan(
                self._first_use[first],
                f"{{{{{first}}}}} has no value. If it is only text, write \\{{{{{first}}}}}.",
                *map(_giving, missing[:10]),
            )
        if unused := [name for name in self._given if name not in self._first_use]:
            uses = f" It uses: {', '.join([*self._first_use][:10])}." if self._first_use else ""
            raise BadInput(
                f"The plan never uses the variable {', '.join(unused[:10])}. "
                f"Write {{{{{unused[0]}}}}} where it belongs, or leave it out.{uses}"
            )
        text = "\n".join(line for node in nodes for line in node.source)
        if len(text) + sum(len(self.values.get(name, "")) for name in _LIVE.findall(text)) > limits.PLAN:
            raise BadInput(f"With these values the plan is over {limits.PLAN:,} characters. Shorten them.")


def _in_code(name: str, is_filled: bool) -> str:
    shown = f"{{{{{name}}}}}"
    if is_filled:
        return f"{shown} is in code and was filled in. If it is a template's own, write \\{shown}."
    return Message(f"{shown} is in code and was left as written.", (_giving(name),))


def _giving(name: str) -> Hint:
    return Hint(f"give {name} a value", var=f"{name}=VALUE")


def fill(text: str, values: Mapping[str, str]) -> str:
    return as_written(_LIVE.sub(lambda found: values.get(found[1], found[0]), text))


def as_written(text: str) -> str:
    return text.replace(_BRACE, "{")


def has_placeholder(text: str) -> bool:
    return _LIVE.search(text) is not None


def _declared(entry: front_matter.Entry, written: str) -> Iterable[tuple[str, str | None]]:
    for text in front_matter.items(entry.value):
        found = re.fullmatch(r"(?s)([^\W\d][\w-]*)(?:\s*[:=]\s*([\"']?)(.*)\2)?", text)
        if not found:
            raise BadPlan(entry.line, f"{text[:60]!r} is not a variable. Write NAME, or NAME: DEFAULT.")
        is_empty = any(f"{found[1]}: {quotes}" in written for quotes in ('""', "''"))
        yield found[1], found[3] or ("" if found[2] or is_empty else None)
