"""Making stored text safe to show and easy to match."""

import re
import unicodedata

# Everything a terminal would act on, and the marks that reorder text, except newline and tab.
_HARMLESS = {
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"},
    0x7F: "\u2421",
    **dict.fromkeys((*range(0x80, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)), "\ufffd"),
}
_ACCENTS = "[\u0300-\u036f]"


def printable(text: str) -> str:
    """The text with each control character replaced by a visible stand-in."""
    if text.replace("\n", "").isprintable():
        return text
    return text.replace("\r\n", "\n").translate(_HARMLESS)


def without_escapes(text: str) -> str:
    """The text without colour codes and other sequences meant for a terminal."""
    if "\x1b" not in text:  # the pattern is slow to compile
        return text
    return re.sub(r"\x1b(\[[0-?]*[ -/]*[@-~]|\(B|\][^\x07\x1b]*(\x07|\x1b\\))", "", text)


def plain_output(text: str) -> str:
    """A command's output with no colours, and only the last state of each progress bar."""
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in without_escapes(text).split("\n"))


def encodable(text: str) -> str:
    """The text without what UTF-8 cannot encode. Names from the system can hold that; SQLite cannot."""
    return text.encode(errors="replace").decode()


def one_line(text: str, width: int | None = None) -> str:
    """Printable text on one line, cut to `width` characters."""
    line = printable(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1].rstrip() + "…"


def fold(text: str) -> str:
    """The form in which text is matched: no case and no accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun, such as "1 task" or "1,200 tasks"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def status_words(status: str) -> str:
    """A task's status as it completes "It is ...", such as "in progress"."""
    return "in review" if status == "review" else status.replace("_", " ")


def line_numbers(numbers: list[int] | tuple[int, ...]) -> str:
    """Numbers in order as "line 3" or "lines 3-5, 9". Only the first ten runs are named."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    named = ", ".join("-".join(map(str, run)) for run in runs[:10]) + " and more" * (len(runs) > 10)
    return f"line{'s' * (len(numbers) > 1)} {named}"
