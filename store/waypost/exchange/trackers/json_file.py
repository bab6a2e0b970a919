"""The JSON that trackers write: one value or several in a row, with fields of no fixed type."""

import json
import re
from pathlib import Path
from typing import Any

from waypost import limits
from waypost.errors import BadInput
from waypost.exchange.readers import bad_line
from waypost.system import textfile

_BETWEEN = re.compile(r"[\s\ufeff\x1a]*")
_CONFLICT_MARK = re.compile(r"^<{7}", re.M)


def values(path: Path) -> list[Any]:
    """Every value in the file. A fraction stays text, since subtask 1.10 is not subtask 1.1."""
    text = textfile.read(path, limits.IMPORT_FILE)
    decoder = json.JSONDecoder(
        parse_float=lambda written: written.removesuffix(".0"), parse_constant=str, strict=False
    )
    found, place = [], 0
    try:
        while (blank := _BETWEEN.match(text, place)) and blank.end() < len(text):
            value, place = decoder.raw_decode(text, blank.end())
            json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair could not be stored
            found.append(value)
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}: column {error.colno}). Correct it."
        if _CONFLICT_MARK.match(text, error.pos):
            problem = "this is a git conflict marker. Resolve the conflict."
        raise bad_line(path, error.lineno, problem) from None
    except (ValueError, RecursionError):
        raise refusal(
            path, "it has half a character, a huge number or endless nesting. Correct it."
        ) from None
    return found


def refusal(path: Path, problem: str) -> BadInput:
    return BadInput(f"{path}: {problem} Nothing was imported.")


def take_text(fields: dict[str, Any], key: str) -> str:
    """Take text, a number or a list of texts out of the fields. Anything else stays there."""
    value = fields.get(key)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(f"- {item}" for item in fields.pop(key))
    return str(fields.pop(key)) if type(value) in (str, int) else ""


def listed(value: Any) -> list[Any]:
    """The items of a list, of GraphQL's `nodes`, or the value alone."""
    if isinstance(value, dict):
        value = value.get("nodes", value)
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def names(value: Any) -> list[str]:
    """The names of labels or people, given as texts or as objects."""
    items = (one.get("login") or one.get("name") if isinstance(one, dict) else one for one in listed(value))
    return [name for item in items if item is not None and (name := " ".join(str(item).split()))]
