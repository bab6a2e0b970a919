"""Settings. They belong to this copy of the store and are never synced."""

from typing import Any

from waypost import limits
from waypost.db import leases
from waypost.db.call import Call, reading
from waypost.errors import NotFound
from waypost.util.tuples import NamedTuple


class Setting(NamedTuple):
    """A setting's default, which also gives its type, and its meaning and range."""

    default: bool | int | str
    meaning: str
    least: int | None = None
    most: int | None = None


SETTINGS = {
    "lease_minutes": Setting(
        leases.LEASE_MINUTES, "How long an agent's claim lasts after its last call", 1, 7 * 24 * 60
    ),
    "checkpoint_minutes": Setting(
        leases.CHECKPOINT_MINUTES,
        "Remind an agent to checkpoint after this long; 0 for never",
        0,
        7 * 24 * 60,
    ),
    "stuck_failures": Setting(5, "An agent is stuck when one command fails this often; 0 for never", 0, 1000),
    "stuck_minutes": Setting(10, "An agent is stuck when silent for this long; 0 for never", 0, 7 * 24 * 60),
    "briefing_bytes": Setting(
        8000, "The size of a briefing; hosts cut what is longer than about 8000", 500, limits.BRIEFING
    ),
    "trail": Setting(True, "Keep, on this machine only, what the hooks see each agent do"),
    "just_in_time": Setting(True, "Have hooks give an agent the records that apply to a file or a prompt"),
    "wake": Setting(True, "Wake an agent when you answer it, tell it something or send its work back"),
    "notify": Setting(True, "Ring the terminal when a new Inbox item blocks work"),
    "sync_branch": Setting("waypost", "The git branch that carries the journal; the same in every clone"),
    "sync_verify": Setting(True, "Run the project's pre-push hook when a sync pushes"),
    "trunk_branch": Setting(
        "", "The trunk: the branch that finished work is merged into; empty to detect it"
    ),
    "merge_squash": Setting(False, "Merge approved work as one plain commit, unless told otherwise"),
    "auto_sync_minutes": Setting(0, "Sync this often while the workstation is open; 0 for never", 0, 24 * 60),
    "show_ids": Setting(False, "Show ids in the workstation's rows"),
    "theme": Setting("", "The workstation's colour theme; empty for the default"),
}


@reading
def get(call: Call, key: str) -> Any:
    """The setting's value here, or its default."""
    return call.store.local_value(f"setting.{key}", definition(key).default)


def definition(key: str) -> Setting:
    """The setting with this key, or NotFound."""
    if key not in SETTINGS:
        raise NotFound(f"There is no setting {key[:60]!r}. The settings are: {', '.join(SETTINGS)}.")
    return SETTINGS[key]
