"""Durable memory for coding agents. Only the names in `__all__` are public."""

__version__ = "0.2.0"

__all__ = [
    "Agent",
    "Alternative",
    "BadInput",
    "Checkpoint",
    "Claim",
    "Comment",
    "CommentReply",
    "Commit",
    "Criterion",
    "Decision",
    "Digest",
    "Document",
    "Doing",
    "Governing",
    "Hit",
    "InboxItem",
    "Invariant",
    "Member",
    "Memo",
    "Memory",
    "News",
    "NoStore",
    "NotFound",
    "Note",
    "Origin",
    "Outdated",
    "Page",
    "Proposal",
    "Question",
    "Refused",
    "SecretFound",
    "Start",
    "Stats",
    "StoreBusy",
    "StoreError",
    "Task",
    "TeamStatus",
    "Verification",
    "WaypostError",
    "Why",
    "__version__",
]

# Every command and hook imports this package, so it loads nothing, not even `typing`, until it is asked.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.api import Agent
    from waypost.errors import (
        BadInput,
        NoStore,
        NotFound,
        Outdated,
        Refused,
        SecretFound,
        StoreBusy,
        StoreError,
        WaypostError,
    )
    from waypost.records import (
        Alternative,
        Checkpoint,
        Claim,
        Comment,
        CommentReply,
        Commit,
        Criterion,
        Decision,
        Document,
        Invariant,
        Memo,
        Memory,
        News,
        Note,
        Page,
        Proposal,
        Question,
        Task,
        Verification,
    )
    from waypost.results import Governing, Hit, InboxItem, Member, Origin, Why
    from waypost.results.attention import Doing
    from waypost.results.digest import Digest, Stats
    from waypost.results.starts import Start
    from waypost.results.team import TeamStatus
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'waypost' has no attribute {name!r}")
        from importlib import import_module

        homes = (
            import_module(f"waypost.{home}")
            for home in (
                "errors",
                "records",
                "results",
                "results.attention",
                "results.starts",
                "results.team",
                "api",
            )
        )
        return next(getattr(home, name) for home in homes if hasattr(home, name))

    def __dir__():
        return __all__
