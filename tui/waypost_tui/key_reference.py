"""Lists every key by reading the bindings themselves."""

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from textual.binding import Binding

from waypost_tui.keys import BOARD_TAB, TABS

_LIST, _TEXT = "panes.record_list:RecordList", "panes.text_pane:TextPane"
# What listens for keys together, in each place.
_SCREENS = {
    **{tab.title: (f"screens.{tab.screen}", _LIST) for tab in (BOARD_TAB, *TABS)},
    "Briefing": ("screens.briefing:BriefingScreen", _TEXT),
    "Page": ("screens.record_page:RecordPage", _TEXT),
}
_DIALOGS = {
    "Review": ("review.dialog:ReviewDialog", "review.diff_pane:DiffPane"),
    "Diff search": ("review.search:SearchBar",),
    "Revisions": ("dialogs.revisions:RevisionsDialog", _TEXT),
    "Form": ("dialogs.form:FormDialog", "dialogs.form:LineInput", "dialogs.form:ChoiceInput"),
    "Confirmation": ("dialogs.prompts:Confirm",),
    "Question": ("dialogs.prompts:Options",),
    "Conflict": ("dialogs.prompts:Sides",),
    "Merge": ("dialogs.merge:MergeDialog",),
    "Picker": ("dialogs.picker:Picker",),
    "Projects": ("dialogs.projects:ProjectPicker",),
    "Search": ("dialogs.search:SearchDialog",),
    "Block": ("dialogs.picker:BlockDialog",),
    "Relations": ("dialogs.relations:RelationsDialog",),
    "Plan draft": ("dialogs.plan_draft:PlanDraftDialog",),
    "Rerun": ("dialogs.rerun:RerunDialog",),
    "Criteria": ("dialogs.checklist:Checklist",),
    "Draft": ("dialogs.revisions:DraftDialog",),
    "Start": ("dialogs.agents:ChooseHost", "dialogs.agents:ByHand"),
    "Last lines": ("dialogs.agents:LastLines",),
    "Help": ("dialogs.help:Help",),
    "Welcome": ("screens.welcome:Welcome",),
    "First steps": ("dialogs.offers:Offers",),
}


class Key(NamedTuple):
    """Describes a binding. `keys` are its defaults, and `scope` the screens and dialogs where it works."""

    id: str
    keys: tuple[str, ...]
    scope: tuple[str, ...]
    description: str
    remappable: bool


def every_key() -> list[Key]:
    found: dict[str, Key] = {}
    for place, listeners in (_SCREENS | _DIALOGS).items():
        for one in (binding for listener in listeners for binding in _bindings(listener)):
            if one.id:
                remappable = place in _SCREENS and one.id != "board.keep-filter"
                new = Key(one.id, tuple(one.key.split(",")), (), one.tooltip or one.description, remappable)
                key = found.get(one.id, new)
                found[one.id] = key._replace(scope=tuple(dict.fromkeys((*key.scope, place))))
    return list(found.values())


def _bindings(listener: str) -> Iterator[Binding]:
    module, _, name = listener.partition(":")
    for kind in reversed(getattr(import_module(f"{__package__}.{module}"), name).__mro__):
        if kind.__module__.startswith(f"{__package__}."):
            yield from vars(kind).get("BINDINGS", ())
