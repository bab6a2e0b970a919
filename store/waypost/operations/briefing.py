"""Briefing an agent: at its start, when it claims a task, or as a preview for the person."""

from waypost.briefing.prime import Briefed, despite, on_claim, preview, prime

__all__ = ["Briefed", "despite", "on_claim", "preview", "prime"]
