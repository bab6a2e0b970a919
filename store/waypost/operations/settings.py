"""Reading and changing the settings."""

from typing import Annotated, Any

from waypost import limits
from waypost.db import trail
from waypost.db.call import Call, reading
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.settings import SETTINGS, definition, get
from waypost.util.text import counted

__all__ = ["SETTINGS", "change", "everything", "get"]


@reading
def everything(call: Call) -> dict[str, Any]:
    """The value of every setting, by its key."""
    return {key: get(call, key) for key in SETTINGS}


def change(call: Call, key: str, value: object) -> Any:
    """Check a value and save it. Returns it as the setting's own type."""
    from pydantic import Field, TypeAdapter, ValidationError  # slow to load

    setting = definition(key)
    shape: Any = Annotated[type(setting.default), Field(ge=setting.least, le=setting.most)]
    try:
        checked = TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        raise BadInput(f"{str(value)[:60]!r} does not suit {key}. {error.errors()[0]['msg']}.") from None
    if isinstance(checked, str):
        checked = limits.text(checked, key)
    if key == "trail" and checked and not get(call, key) and trail.is_any(call.store.folder):
        with call.store.explaining_failures():  # what was said while it was off stays unread
            trail.rewrite(call.store.folder, call.now, trail.skip_transcript)
    with call.writing():
        call.store.set_local_value(f"setting.{key}", checked)
        call.store.mark_changed()
    if key == "trail" and not checked and (kept := len(trail.read(call.store.folder, call.now))):
        call.warn(
            f"Nothing more is recorded. What is kept ({counted(kept, 'trail')}) is still shown and "
            f"briefed, until it is {trail.DAYS_KEPT} days old.",
            Hint("remove it now", "agents", clear_trail=True),
        )
    return checked
