"""Declares the tabs and the keys that move about, each with an id for remapping.

The keys that change records are in `actions/catalogue.py`. The footer, the help and the palette are all
written from these two tables.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode

from waypost_tui.own_commands import SHIPPED, Command


class Tab(NamedTuple):
    """A screen with its key. `screen` is its `module:Class` under screens/, imported when first shown."""

    key: str
    title: str
    screen: str


BOARD_TAB = Tab("", "Board", "board:Board")

# In the order of their keys.
TABS = [
    Tab("5", "Inbox", "inbox:InboxScreen"),
    Tab("6", "Plans", "plans:PlansScreen"),
    Tab("7", "Docs", "board:DocsScreen"),
    Tab("8", "Activity", "activity:ActivityScreen"),
    Tab("9", "Briefing", "briefing:BriefingScreen"),
]


class Keymap(NamedTuple):
    """The person's own keys: by binding id, and by the default key that each replaces."""

    by_id: Mapping[str, str] = {}
    by_default: Mapping[str, str] = {}
    commands: Sequence[Command] = SHIPPED


def bind(id: str, keys: str, action: str, label: str, meaning: str) -> Binding:
    # With priority a key is handled before the next is read, so keys typed ahead land where they should.
    return Binding(keys, action, label, tooltip=meaning, id=id, priority=True)


def command_bindings(commands: Sequence[Command]) -> list[Binding]:
    """A binding for each of the person's own commands, for help and the palette. Some have no key."""
    return [
        Binding(",".join(one.keys), f"command({index})", one.name, tooltip=one.description)
        for index, one in enumerate(commands)
    ]


def bind_commands(screen: DOMNode, commands: Sequence[Command]) -> None:
    for one in command_bindings(commands):
        if one.key:
            screen._bindings.bind(one.key, one.action, priority=True)


MOVING = (
    bind("move.down", "j,down", "move(1)", "down", "Down"),
    bind("move.up", "k,up", "move(-1)", "up", "Up"),
    bind("move.page-down", "pagedown,ctrl+d", "page(1)", "page down", "Down a page"),
    bind("move.page-up", "pageup,ctrl+u", "page(-1)", "page up", "Up a page"),
    bind("move.top", "g,home", "edge(False)", "top", "To the top"),
    bind("move.bottom", "G,end", "edge(True)", "bottom", "To the bottom"),
)
OPEN = bind("list.open", "enter", "screen.open", "detail", "Go into the detail")

NEXT_TAB = bind(
    "board.next-tab", "right_square_bracket", "turn_tab(1)", "tab", "Next tab: Ready, Blocked, All"
)
FILTER = bind(
    "board.filter",
    "slash",
    "filter",
    "filter",
    "Filter: words label: type: status: by: parent: p0 -not",
)
KEEP_FILTER = bind("board.keep-filter", "enter", "keep_filter", "keep", "Keep the filter")
BACK = bind("board.back", "escape", "back", "back", "Back: out of the detail, the filter or the screen")
BOARD = (
    bind("board.tasks", "1", "pane(1)", "tasks", "Go to Tasks; press again for the next tab"),
    bind("board.claims", "2", "pane(2)", "claims", "Go to Claims"),
    bind("board.decisions", "3", "pane(3)", "decisions", "Go to Decisions; press again for the Tend tab"),
    bind("board.memories", "4", "pane(4)", "memories", "Go to Memories and invariants"),
)
SCREENS = tuple(
    bind(f"screen.{tab.title.lower()}", tab.key, f"app.visit({tab.key!r})", tab.title, f"Go to {tab.title}")
    for tab in TABS
)
PANES = (
    bind("board.next-pane", "tab", "turn_pane(1)", "next pane", "Next pane"),
    bind("board.previous-pane", "shift+tab", "turn_pane(-1)", "previous pane", "Previous pane"),
    NEXT_TAB,
    bind("board.previous-tab", "left_square_bracket", "turn_tab(-1)", "previous tab", "Previous tab"),
    bind("board.detail-down", "J", "scroll_detail(3)", "detail down", "Scroll the detail down"),
    bind("board.detail-up", "K", "scroll_detail(-3)", "detail up", "Scroll the detail up"),
    FILTER,
    BACK,
)

ARRANGE = bind("board.arrange", "O", "arrange", "order", "Sort or group the tasks; save or recall a view")
ZOOM = bind("list.zoom", "Z", "zoom", "zoom", "Zoom: give this pane the whole screen")
IDS = bind("list.ids", "number_sign", "show_ids", "ids", "Show or hide ids in rows")
MARK = bind("list.mark", "space", "mark", "mark", "Mark a row, to act on several at once")
FOLLOW = bind("record.follow", "f", "follow", "follow", "Follow an id in the detail")
PAGE = bind("record.page", "o", "open_page", "open", "Open the record on a page of its own")
COMMANDS = bind(
    "record.commands", "exclamation_mark", "command", "run", "Run a shell, an editor or a command of your own"
)
RETURN = bind("record.return", "backspace", "back", "back", "Go back to the previous record")

SEARCH = bind("app.search", "s", "app.search", "search", "Search everything")
PROJECTS = bind("app.projects", "P", "app.projects", "projects", "Go to another project, or to all of them")
HELP = bind("app.help", "question_mark", "help", "help", "Show the keys")
QUIT = bind("app.quit", "q", "app.quit", "quit", "Quit")
EVERYWHERE = (
    bind("app.palette", "ctrl+p", "app.command_palette", "palette", "Find any action by name"),
    SEARCH,
    bind("app.digest", "H", "app.digest", "digest", "Show the digest of what happened lately"),
    PROJECTS,
    bind("app.sync", "S", "sync", "sync", "Sync with other clones"),
    bind("app.light-dark", "T", "app.light_or_dark", "theme", "Switch between light and dark"),
    HELP,
    QUIT,
)

# The id, key and meaning of each action that the review screen binds too.
APPROVE = ("record.approve", "a", "Approve; answer a question; mark as read")
DIFF = ("work.diff", "d", "Show the work's diff, or a document's revisions")
SEND_BACK = ("work.send-back", "R", "Send the work back, with a reason")
HAND_OFF = ("task.hand-off", "h", "Hand off or reassign to an agent")
RERUN = ("work.rerun", "V", "Show a check's command, and run it again")
CHECK = ("task.check", "C", "Tick the acceptance criteria")
MERGE = ("record.merge", "M", "Merge approved work, or two similar records")
