"""`{{NAME}}` placeholders. They are filled in after the file is read, so a value is never structure."""

import re
from collections.abc import Iterable, Mapping

from waypost import limits
from waypost.errors import BadInput
from waypost.hints import Hint, Message
from waypost.plans.markdown import CODE_SPAN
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
        self._declaration = declaration
        self._declared = dict(_declared(declaration, head)) if declaration else {}
        defaults = {name: value for name, value in self._declared.items() if value is not None}
        self.values = defaults | self._given
        self.warnings: list[Said] = []
        self._first_use: dict[str, int] = {}
        self._warned: set[str] = set()
        self._growth = 0

    def prepare(self, line: int, text: str, *, is_code: bool = False, has_code: bool = True) -> str:
        """Decide which of the line's placeholders are variables. `fill` replaces only those."""
        if "{{" not in text:
            return text
        quoted = {at for span in CODE_SPAN.finditer(text) if has_code for at in range(*span.span())}

        def decide(found: re.Match[str]) -> str:
            name = found[2]
            in_code = is_code or found.start() in quoted
            is_known = name in self.values or name in self._declared
            if found[1]:
                kept_slash = "\\" if in_code and not is_known else ""
                return kept_slash + _BRACE + found[0][2:]
            if in_code and not self._declaration:
                self._warn(line, name, is_known)
            if in_code and not is_known:
                return _BRACE + found[0][1:]
            self._first_use.setdefault(name, line)
            self._growth += len(self.values.get(name, ""))
            return "{{" + name + "}}"

        return _PLACEHOLDER.sub(decide, text)

    def require_matched(self, text: str) -> None:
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
        if len(text) + self._growth > limits.PLAN:
            raise BadInput(f"With these values the plan is over {limits.PLAN:,} characters. Shorten them.")

    def _warn(self, line: int, name: str, is_filled: bool) -> None:
        if name not in self._warned:
            self._warned.add(name)
            shown = f"{{{{{name}}}}}"
            said = (
                f"{shown} is in code and was filled in. If it is a template's own, write \\{shown}."
                if is_filled
                else Message(f"{shown} is in code and was left as written.", (_giving(name),))
            )
            self.warnings.append(Said(line, said))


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
