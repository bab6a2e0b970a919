"""Checking a journal line from outside. Its kind and fields may be unknown; its envelope may not."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from waypost import limits
from waypost.errors import BadInput
from waypost.util.text import one_line
from waypost.util.times import LAST_MOMENT

_Name = Annotated[str, Field(min_length=1, max_length=2000)]
_TOO_DEEP = f"this is nested deeper than the limit of {limits.NESTING} levels."


class _Envelope(BaseModel):
    model_config = ConfigDict(strict=True, extra="ignore", allow_inf_nan=False)

    v: Annotated[int, Field(ge=1, lt=2**31)]
    id: _Name
    batch: str
    clock: Annotated[int, Field(ge=-1, le=LAST_MOMENT * 1000 + 2**40)]
    at: Annotated[int, Field(ge=0, le=LAST_MOMENT)]
    origin: str
    actor: str
    actor_kind: str
    kind: _Name
    record: _Name
    action: str
    task: str | None
    fields: dict[str, Any]
    replaces: dict[str, list[str]]


def check(line: str) -> str:
    """Validate a line and return its event's id. The parser also refuses lone surrogates."""
    limits.event(line)
    try:
        envelope = _Envelope.model_validate_json(line)
        if "NaN" in line or "Infinity" in line:
            from_json(line, allow_inf_nan=False)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if "recursion limit" in first["msg"]:
            raise BadInput(_TOO_DEEP) from None
        where = ".".join(map(str, first["loc"]))
        raise _no_event(f"{where and where + ': '}{first['msg']}") from None
    except ValueError:
        raise _no_event("NaN and Infinity are not JSON") from None
    if line.count("[") + line.count("{") > limits.NESTING and _depth(from_json(line)) > limits.NESTING:
        raise BadInput(_TOO_DEEP)
    return envelope.id


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while nested := [one for one in level if isinstance(one, list | dict)]:
        depth += 1
        level = [item for one in nested for item in (one.values() if isinstance(one, dict) else one)]
    return depth


def _no_event(cause: str) -> BadInput:
    return BadInput(one_line(f"this is not a Waypost event ({cause}).", 200))
