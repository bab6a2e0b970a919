"""The base of the records that leave the store."""

from collections.abc import KeysView
from dataclasses import MISSING, FrozenInstanceError, dataclass
from typing import Any, ClassVar, dataclass_transform


class _FieldsOnDemand:
    """Makes a class a dataclass when `dataclasses` first asks about it, which few commands do."""

    def __get__(self, _instance: object, owner: Any) -> Any:
        owner.__doc__ = owner.__doc__ or owner.__name__  # or dataclass() would write one, slowly
        dataclass(init=False, repr=False, eq=False, match_args=False, kw_only=True)(owner)
        return owner.__dataclass_fields__


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Frozen:
    """A subclass is a frozen, keyword-only dataclass.

    Its methods are inherited, not generated: generating them would take a fifth of a command's time.
    """

    _blank: ClassVar[dict[str, Any]] = {}
    _required: ClassVar[frozenset[str]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = {name: getattr(cls, name, MISSING) for name in cls.__annotations__}
        cls._blank = cls._blank | own
        cls._required = frozenset(name for name, default in cls._blank.items() if default is MISSING)
        cls.__dataclass_fields__ = _FieldsOnDemand()  # type: ignore[attr-defined]

    def __init__(self, **values: Any) -> None:
        object.__setattr__(self, "__dict__", own := self._blank | values)
        if len(own) != len(self._blank) or not (len(values) == len(own) or values.keys() >= self._required):
            wrong = (self._required - values.keys()) | (values.keys() - self._blank.keys())
            raise TypeError(
                f"{type(self).__name__} has missing or unknown fields: {', '.join(sorted(wrong))}"
            )

    @classmethod
    def field_names(cls) -> KeysView[str]:
        """The names of the fields, without the cost of becoming a dataclass."""
        return cls._blank.keys()

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"
        )
