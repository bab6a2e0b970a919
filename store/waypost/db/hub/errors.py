"""What can go wrong at the hub. This module needs no driver."""

from waypost.errors import Refused, WaypostError


class HubError(WaypostError):
    """The hub failed, or turned us away. Trying again will not help until someone acts."""

    code = "hub_failed"


class HubUnreachable(HubError):
    """The hub did not answer. A new connection may succeed."""

    code = "hub_unreachable"


class HubRewound(HubError):
    """The hub no longer has what a cursor had read, as after a restore from an older backup."""


class NotAllowed(Refused):
    """The role lacks the right."""
