"""Defines the workstation's own two themes. Textual's built-in ones work too."""

import os

from textual.theme import Theme

DARK = Theme(
    name="waypost-dark",
    primary="#7fb4f5",
    accent="#7fb4f5",
    success="#8fce8f",
    warning="#e8bd6d",
    error="#f28484",
    foreground="#d8dde6",
    background="#14171d",
    surface="#1c2028",
    panel="#272c37",
)
LIGHT = Theme(
    name="waypost-light",
    primary="#1c5fb8",
    accent="#1c5fb8",
    success="#23753a",
    warning="#94600a",
    error="#bd2f36",
    foreground="#22262e",
    background="#fbfaf7",
    surface="#f0eee9",
    panel="#e2dfd8",
    dark=False,
)
# Under NO_COLOR the terminal's own foreground and background are all there is.
COLOURLESS = "ansi-dark"


def colourless() -> bool:
    return "NO_COLOR" in os.environ
