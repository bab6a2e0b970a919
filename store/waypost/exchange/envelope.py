"""Checking a journal line from outside. Its kind and fields may be unknown; its envelope may not."""

from pydantic_core import SchemaValidator, ValidationError, from_json
from pydantic_core import core_schema as schema

from waypost import limits
from waypost.errors import BadInput
from waypost.util.text import one_line
from waypost.util.times import LAST_MOMENT

_TOO_DEEP = f"this is nested deeper than the limit of {limits.NESTING} levels."


_TEXT = schema.str_schema(strict=True)
_NAME = schema.str_schema(strict=True, min_length=1, max_length=2000)
_KEYS: dict[str, schema.CoreSchema] = {
    "v": schema.int_schema(strict=True, ge=1, lt=2**31),
    "id": _NAME,
    "batch": _TEXT,
    "clock": schema.int_schema(strict=True, ge=-1, le=LAST_MOMENT * 1000 + 2**40),
    "at": schema.int_schema(strict=True, ge=0, le=LAST_MOMENT),
    "origin": _TEXT,
    "actor": _TEXT,
    "actor_kind": _TEXT,
    "kind": _NAME,
    "record": _NAME,
    "action": _TEXT,
    "task": schema.nullable_schema(_TEXT),
    "fields": schema.typed_dict_schema({}),  # any object: passing over what it holds is quickest
    "replaces": schema.dict_schema(_TEXT, schema.list_schema(_TEXT)),
}
_ENVELOPE = SchemaValidator(
    schema.typed_dict_schema({key: schema.typed_dict_field(value) for key, value in _KEYS.items()})
)


def check(line: str) -> str:
    """Validate a line and return its event's id. The parser also refuses lone surrogates."""
    limits.event(line)
    try:
        event_id: str = _ENVELOPE.validate_json(line)["id"]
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
    return event_id


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while nested := [one for one in level if isinstance(one, list | dict)]:
        depth += 1
        level = [item for one in nested for item in (one.values() if isinstance(one, dict) else one)]
    return depth


def _no_event(cause: str) -> BadInput:
    return BadInput(one_line(f"this is not a Waypost event ({cause}).", 200))
