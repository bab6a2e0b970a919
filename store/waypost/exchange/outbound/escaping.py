"""Stored text in the Markdown that we write, where it must not pass for markup."""

import re

from waypost.util.text import one_line, printable

_INLINE = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*(?:\s|$))")
_OPENS_BLOCK = re.compile(r"^(\s*(?:\d+(?=[.)](?:\s|$)))?)((?<=\d)[.)]|[>+=-])")


def inline(text: str) -> str:
    return _escaped(one_line(text))


def quoted(text: str) -> str:
    return "\n".join(f"> {_escaped(line)}".rstrip() for line in printable(text).splitlines())


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text)}\n{fence}"


def _escaped(line: str) -> str:
    return _OPENS_BLOCK.sub(r"\1\\\2", _INLINE.sub(r"\\\g<0>", line))
