"""Assembles the review from its features.

A feature is a subclass of `ReviewScreen` in a module of its own, named among the bases below. Its `BINDINGS`
reach the help under its `HELP_TITLE`, it adds to the footer by extending `hints`, and Textual calls its `on_`
handlers beside those of the others.
"""

from waypost_tui.review.checks import Checks
from waypost_tui.review.commands import Commands
from waypost_tui.review.comments import Commenting
from waypost_tui.review.fetching import Fetching
from waypost_tui.review.files import Files
from waypost_tui.review.governing import Governing
from waypost_tui.review.merging import Merging
from waypost_tui.review.rounds import Rounds
from waypost_tui.review.search import Searching


class ReviewDialog(Fetching, Commands, Merging, Checks, Searching, Commenting, Rounds, Governing, Files):
    """Shows one piece of work, and takes the person's verdict on it."""
