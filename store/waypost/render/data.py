"""Records as JSON. A record's field names are its keys."""

import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from datetime import datetime
from typing import Any

from waypost.util.times import iso


def fields(value: Any) -> dict[str, Any]:
    """The keys of one object. A view that wraps a `record` has that record's keys at its top."""
    own = dict(value if isinstance(value, Mapping) else vars(value))
    return fields(own.pop("record")) | own if is_dataclass(own.get("record")) else own


def to_json(value: object) -> str:
    # ASCII only, so that no stored character can act on a terminal or fail to encode.
    return json.dumps(value, default=_plain).replace("\x7f", "\\u007f")


def _plain(value: object) -> object:
    return iso(value) if isinstance(value, datetime) else fields(value)
