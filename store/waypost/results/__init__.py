"""What operations return beside plain records: their field names are the JSON keys.

Each subject has a module. The names below can be imported from here too, which loads only their own.
"""

from importlib import import_module
from typing import TYPE_CHECKING

import waypost.hints  # noqa: F401 (for its check that this is not a 0.1.0 process left running)

_SUBJECTS = {
    "agents": "SeenAgent Member",
    "briefing": "Line Part Briefing Receipt Delivery",
    "details": "Detail DetailWithLists TaskDetail MemoryDetail DecisionDetail "
    "OnTask DecisionOnTask DocumentDetail",
    "exports": "EXPORT_PATHS ONE_FILE_FORMATS",
    "inbox": "InboxItem Side Conflict",
    "knowledge": "Version Flagged Finding Related Revision Reading Comparison",
    "reviews": "Clash Landing Verdict Concern Rerun Review FileChange Heard Rule Changes Diff",
    "search": "Hit ActivityEntry Touched",
    "tasks": "Closing Branch Held EarlierWork",
    "trails": "Captured Edited Run Todo Trail",
    "why": "Certainty Governing Origin Why",
}

if TYPE_CHECKING:
    from waypost.results.agents import *  # noqa: F403
    from waypost.results.briefing import *  # noqa: F403
    from waypost.results.details import *  # noqa: F403
    from waypost.results.exports import *  # noqa: F403
    from waypost.results.inbox import *  # noqa: F403
    from waypost.results.knowledge import *  # noqa: F403
    from waypost.results.reviews import *  # noqa: F403
    from waypost.results.search import *  # noqa: F403
    from waypost.results.tasks import *  # noqa: F403
    from waypost.results.trails import *  # noqa: F403
    from waypost.results.why import *  # noqa: F403
else:

    def __getattr__(name):
        for subject, names in _SUBJECTS.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"{__name__}.{subject}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
