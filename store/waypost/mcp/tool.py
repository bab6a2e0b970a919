"""A tool is a function: its docstring is the description and its signature the schema."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any

from mcp import types
from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, create_model

from waypost import limits
from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.operations.briefing import Briefed
from waypost.render import guesses

Function = Callable[..., str | Briefed]

DEFAULT_LIMIT = 50
_MOST_MISTAKES = 5


def about(description: str) -> Any:
    return Field(description=description)


def _as_list(value: object) -> object:
    """Models often send one item bare, or the whole list as JSON text."""
    if not isinstance(value, str):
        return [value] if isinstance(value, int) else value
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), list):
            return parsed
    return [value]


def _not_a_flag(value: object) -> object:
    return str(value) if isinstance(value, bool) else value  # or true would be read as 1


Number = Annotated[int, BeforeValidator(_not_a_flag)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
Numbers = Annotated[tuple[Number, ...], BeforeValidator(_as_list)]
Priorities = Annotated[tuple[Annotated[int, Field(ge=0, le=4)], ...], BeforeValidator(_as_list)]
Limit = Annotated[int, about("0 for all")]
Paths = Annotated[Texts | None, about("Globs of its files")]


class Tool:
    def __init__(self, function: Function, *, writes: bool) -> None:
        self._function = function
        self.name = function.__name__.rstrip("_")
        self.writes = writes
        _door, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            one.name: (one.annotation, ... if one.default is one.empty else one.default) for one in parameters
        }
        fields["agent"] = (Annotated[str | None, about("Your name, if told to give it")], None)
        if writes:
            fields["allow_secret"] = (bool, False)  # no description: the refusal explains it
        self._model = create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def json_types(self) -> dict[str, str]:
        """The JSON type of each argument, in their order."""
        return {name: one.get("type", "") for name, one in self.listing().input_schema["properties"].items()}

    def function(self, door: Door, /, *, allow_secret: bool = False, **arguments: Any) -> str | Briefed:
        if allow_secret:
            door.allow_secrets()
        return self._function(door, **arguments)

    def listing(self) -> types.Tool:
        return types.Tool(
            name=self.name,
            description=" ".join((self._function.__doc__ or "").split()),
            input_schema=_plain(self._model.model_json_schema()),
            # Hosts take a tool with no hints for a destructive one, but history keeps every earlier value.
            annotations=types.ToolAnnotations(destructive_hint=False, open_world_hint=False)
            if self.writes
            else types.ToolAnnotations(read_only_hint=True),
        )

    def parse(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Checked arguments, `agent` among them. A null is an argument left out."""
        if (size := len(json.dumps(arguments, ensure_ascii=False))) > limits.TOOL_INPUT:
            raise BadInput(
                f"The arguments have {size:,} characters; the limit is {limits.TOOL_INPUT:,}. Shorten them."
            )
        known = self._model.model_fields
        if unknown := [name[:60] for name in arguments if name not in known][:_MOST_MISTAKES]:
            meant = ((name, guesses.argument(name, known)) for name in unknown)
            raise BadInput(
                f"{self.name} has no argument {' or '.join(map(repr, unknown))}, so nothing was done. "
                + "".join(f"For {name!r}, use {other}. " for name, other in meant if other)
                + f"It takes: {', '.join(known)}."
            )
        try:
            return dict(self._model(**{name: one for name, one in arguments.items() if one is not None}))
        except ValidationError as error:
            mistakes = (
                f"{one['loc'][0]} is missing"
                if one["type"] == "missing"
                else f"{one['loc'][0]}: {one['msg'].replace('tuple', 'list')}"
                for one in error.errors()[:_MOST_MISTAKES]
            )
            raise BadInput(f"{'; '.join(mistakes)}. Correct that and call {self.name} again.") from None


def reads(function: Function) -> Tool:
    return Tool(function, writes=False)


def writes(function: Function) -> Tool:
    return Tool(function, writes=True)


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    """Without titles, nulls and empty defaults, which every session would pay for in tokens."""
    schema = dict(schema)
    for choice in schema.pop("anyOf", ()):
        if choice.get("type") != "null":
            schema = choice | schema
    schema.pop("title", None)
    if schema.get("additionalProperties") is False:
        del schema["additionalProperties"]  # `parse` refuses an unknown argument, and says more
    if not schema.get("default"):
        schema.pop("default", None)
    if "items" in schema:
        schema["items"] = _plain(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: _plain(one) for name, one in schema["properties"].items()}
    return schema
