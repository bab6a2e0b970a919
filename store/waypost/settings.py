"""Settings. They belong to this copy of the store and are never synced."""

from typing import Any, NamedTuple

from waypost import limits
from waypost.db import leases
from waypost.db.call import Call, reading, writing
from waypost.errors import BadInput, NotFound


class Setting(NamedTuple):
    default: bool | int | str
    meaning: str
    least: int | None = None
    most: int | None = None


SETTINGS = {
    "lease_minutes": Setting(
        leases.LEASE_MINUTES, "How long an agent's claim outlives its last call", 1, 7 * 24 * 60
    ),
    "checkpoint_minutes": Setting(
        leases.CHECKPOINT_MINUTES,
        "Remind an agent to checkpoint after this long; 0 for never",
        0,
        7 * 24 * 60,
    ),
    "briefing_bytes": Setting(
        8000, "The size of a briefing; hosts cut what is longer than about 8000", 500, limits.BRIEFING
    ),
    "notify": Setting(True, "Ring the terminal when a new Inbox item holds work"),
    "sync_branch": Setting("waypost", "The git branch that carries the journal; the same in every clone"),
    "auto_sync_minutes": Setting(0, "Sync this often while the workstation is open; 0 for never", 0, 24 * 60),
    "theme": Setting("", "The workstation's colour theme; empty for the default"),
}


@reading
def get(call: Call, key: str) -> Any:
    return call.store.local_value(f"setting.{key}", _definition(key).default)


@reading
def everything(call: Call) -> dict[str, Any]:
    return {key: get(call, key) for key in SETTINGS}


def change(call: Call, key: str, value: object) -> Any:
    checked = _validated(key, value)
    _save(call, key, checked)
    return checked


@writing
def _save(call: Call, key: str, value: object) -> None:
    call.store.set_local_value(f"setting.{key}", value)
    call.store.mark_changed()


def _definition(key: str) -> Setting:
    if key not in SETTINGS:
        raise NotFound(f"There is no setting {key[:60]!r}. The settings are: {', '.join(SETTINGS)}.")
    return SETTINGS[key]


def _validated(key: str, value: object) -> object:
    from typing import Annotated

    from pydantic import Field, TypeAdapter, ValidationError

    setting = _definition(key)
    shape: Any = Annotated[type(setting.default), Field(ge=setting.least, le=setting.most)]
    try:
        checked = TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        raise BadInput(f"{str(value)[:60]!r} does not suit {key}. {error.errors()[0]['msg']}.") from None
    return limits.text(checked, key) if isinstance(checked, str) else checked
