"""Reading a Beads export line by line. The first line that is wrong refuses the whole file."""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from waypost.errors import BadInput
from waypost.exchange.beads import convert, models
from waypost.exchange.inbound.incoming import PROGRESS_STEP, Incoming, Progress, Topic
from waypost.exchange.inbound.lines import bad_line, numbered_lines
from waypost.util.text import one_line

_UNKNOWN = Topic(
    "unknown_record", "Lines of a kind that this version does not know were left out", skipped=True
)
_EMPTY_MEMORY = Topic("empty_memory", "Memories with no text were left out", skipped=True)
_REPEATED = Topic("repeated_id", "Issues that the file has more than once took their newest version")

_CONFLICT_MARKS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_EXPORT_AGAIN = "Write the file again with `bd export -o FILE`."


def read_export(path: Path, progress: Progress) -> Incoming:
    incoming = Incoming()
    memories: dict[str, models.Memory] = {}
    seen: set[str] = set()
    lines = numbered_lines(path)
    for done, (number, line) in enumerate(lines):
        if done % PROGRESS_STEP == 0:
            progress("Reading", done, len(lines))
        try:
            written = _json_object(line)
            match written.pop("_type", None) or "issue":
                case "issue":
                    task = _add_issue(incoming, written)
                    if task in seen:
                        incoming.remark(_REPEATED, task)
                    seen.add(task)
                case "memory":
                    memory = models.Memory.model_validate(written)
                    memories[memory.key] = memory
                case _:
                    incoming.remark(_UNKNOWN, f"line {number}")
        except ValidationError as error:
            raise bad_line(path, number, _explain(error)) from None
        except BadInput as error:
            raise bad_line(path, number, error.message) from None

    # A memory has no time. The file is at least as new as its newest change, and that is all it says.
    written_at = max((event.at for event in incoming.events), default=0)
    for memory in memories.values():
        if memory.value.strip():
            incoming.events.append(convert.memory(memory, written_at))
        else:
            incoming.remark(_EMPTY_MEMORY, memory.key)
    return incoming


def _add_issue(incoming: Incoming, written: dict[str, Any]) -> str:
    if written.get("status") == "tombstone":
        tombstone = models.Tombstone.model_validate(written)
        incoming.events.append(convert.tombstone(tombstone))
        return tombstone.id
    issue = models.Issue.model_validate(written)
    convert.add_issue(incoming, issue, written)
    return issue.id


def _json_object(line: str) -> dict[str, Any]:
    if line.startswith(_CONFLICT_MARKS):
        raise BadInput("this is a git conflict marker. Resolve the conflict; keeping both sides is safe.")
    if line == "{" or line.startswith("["):
        raise BadInput(f"a Beads export has one whole JSON object on each line. {_EXPORT_AGAIN}")
    if not line.startswith("{"):
        raise BadInput(f"{one_line(line[:200], 40)!r} is not a line of a Beads export. {_EXPORT_AGAIN}")
    try:
        # Unlike the json module, it refuses half a surrogate pair and bottomless nesting.
        parsed: dict[str, Any] = from_json(line, allow_inf_nan=False)
        json.dumps(parsed, allow_nan=False)  # 1e999 parses, but could never be written back
    except ValueError as error:
        cause = re.sub(r" at line \d+ column", " at column", str(error))
        raise BadInput(f"this is not valid JSON ({cause}). Correct or remove the line.") from None
    return parsed


def _explain(error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    if first["type"] == "missing":
        return f'"{field}" is missing or empty. Add it, or remove the line.'
    rule = "should be an object" if first["type"] == "model_type" else first["msg"]
    found = one_line(json.dumps(first["input"], ensure_ascii=False)[:200], 40)
    return f'"{field}" is {found}, but {re.sub(r"^.*?(?=should )", "it ", rule)}. Correct or remove the line.'
