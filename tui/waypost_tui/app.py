"""Assembles the workstation from the app context, the theme and the screens."""

import gc
import os
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.command import CommandPalette
from textual.screen import Screen
from textual.theme import ThemeProvider
from textual.widgets import Input

from waypost.errors import WaypostError
from waypost.operations import settings
from waypost.records import Stored
from waypost.session import Session
from waypost.system import installation
from waypost_tui import keymap, themes
from waypost_tui.actions.knowledge import offer_rework
from waypost_tui.actions.syncing import Syncer
from waypost_tui.context import AppContext, Overruled
from waypost_tui.drawing import markdown
from waypost_tui.drawing.palette import Palette
from waypost_tui.keys import TABS
from waypost_tui.live.threads import StoreThreads
from waypost_tui.projects import Project, Projects
from waypost_tui.screens.absence import Absence
from waypost_tui.screens.base import TabScreen
from waypost_tui.screens.board import Board

if TYPE_CHECKING:
    from waypost_tui.screens.welcome import Welcome

_UPGRADED = "Waypost was upgraded while the workstation was open. Start it again."
_UNTIL_CLICKED_SECONDS = 7 * 24 * 3600


class Workstation(App[int]):
    TITLE = "waypost"
    DEFAULT_MODE = "first"
    CSS_PATH = "workstation.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "interrupt", "Quit", priority=True)]

    def __init__(self, session: Session | None, *, notice: str | None = None, alone: bool = False) -> None:
        super().__init__(ansi_color=True if themes.colourless() else None)
        self._notice = notice
        self._knows_of_upgrade = False
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        # Read before anything is drawn, so that no frame has the wrong colours.
        remembered = session.run(settings.get, "theme") if session else ""
        wanted = themes.COLOURLESS if themes.colourless() else remembered
        self.theme = self._saved_theme = wanted if wanted in self.available_themes else themes.DARK.name
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_for = self.theme
        self._own_keys, self._keys_problem = keymap.load_all()
        self._absence = Absence(self)
        # Whatever the app starts inherits WAYPOST_DIR, and would use that store in any other project.
        alone = alone or bool(os.environ.get("WAYPOST_DIR"))
        self.projects = Projects(self._new_context, self._each_second, alone=alone)
        self._first = self.projects.context_for(session) if session else None
        # Each project has a mode of Textual's, which keeps its screens as they were left. So has "all".
        self._places: dict[AppContext | None, str] = {self._first: self.DEFAULT_MODE} if session else {}
        self.add_mode(self.DEFAULT_MODE, self.get_default_screen)

    @property
    def ctx(self) -> AppContext | None:
        """The project that a key would act on."""
        screens = (one for one in reversed(self.screen_stack) if isinstance(one, TabScreen))
        return next((screen.ctx for screen in screens), self._first)

    def _new_context(self, store: StoreThreads, peers: list[AppContext]) -> AppContext:
        return AppContext(self, store, peers, self._notice, self._own_keys, self._open_page)

    def _each_second(self, ctx: AppContext) -> None:
        if not installation.is_replaced():
            Syncer(ctx).start_if_due()
        elif not self._knows_of_upgrade:
            self._knows_of_upgrade = True
            self.notify(_UPGRADED, severity="warning", timeout=_UNTIL_CLICKED_SECONDS)

    def _handle_exception(self, error: Exception) -> None:
        if installation.is_replaced():  # a traceback would only hide the cause
            self.exit(return_code=1, message=_UPGRADED)
        else:
            super()._handle_exception(error)

    def get_default_screen(self) -> Screen[Any]:
        return Board(self.ctx) if self.ctx else super().get_default_screen()

    def refresh_css(self, animate: bool = True) -> None:
        # Setting the first theme asks for this too, which would parse every style twice at the start.
        if self.theme != self._styled_for:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def on_mount(self) -> None:
        self._apply_own_keys()
        self.theme_changed_signal.subscribe(self, self._theme_changed)
        self.call_after_refresh(_collect_from_now_on)
        if self.ctx:
            self.call_after_refresh(self._after_first_paint, self.ctx)
        else:
            from waypost.system.gitdir import find_worktree
            from waypost_tui.screens.welcome import Welcome

            self.projects.open_known()
            self.push_screen(Welcome(has_projects=bool(self.projects.listed)))
            if self.projects.listed and find_worktree(os.getcwd()) is None:
                self.call_later(self.action_projects)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            await self._absence.before_input()
        await super().on_event(event)

    def on_descendant_focus(self) -> None:
        self._apply_own_keys()

    def _apply_own_keys(self) -> None:
        if own := self._own_keys.by_id:
            is_typing = isinstance(self.focused, Input) and isinstance(self.screen, TabScreen)
            self.set_keymap(keymap.while_typing(own) if is_typing else own)

    async def on_welcome_store_made(self, event: "Welcome.StoreMade") -> None:
        if self.ctx is None:
            ctx = self.projects.context_for(event.session)
            await self._enter(ctx)
            self._after_first_paint(ctx)
            if event.offers:
                from waypost_tui.dialogs.offers import Offers

                await self.push_screen(Offers(ctx, event.offers, event.report))
            elif event.report:
                ctx.say(event.report)

    async def on_overruled(self, event: Overruled) -> None:
        with event.ctx.reporting_errors():
            await offer_rework(event.ctx, event.decisions)

    async def action_projects(self) -> None:
        from waypost_tui.dialogs.projects import ProjectPicker

        async def chosen(place: Project | Projects | None) -> None:
            if place or among_all:  # whose rows must go, if a project was forgotten
                markdown.resume()
                await self._enter(place.ctx if isinstance(place, Project) else None)
            elif isinstance(self.screen, TabScreen):
                self.screen.redraw_header()

        self.projects.open_known()
        among_all = self.current_mode == self._places.get(None)
        await self.push_screen(ProjectPicker(self.projects, None if among_all else self.ctx), chosen)

    async def _enter(self, ctx: AppContext | None) -> None:
        """Show a project's screens, or with None those of all projects."""
        from waypost_tui.screens.all_projects import AllProjects

        contexts = self.projects.contexts
        home = next(one for one in (self.ctx, *contexts) if one in contexts)
        if ctx not in self._places:
            self._places[ctx] = f"place-{len(self._places)}"
            first = partial(Board, ctx) if ctx else partial(AllProjects, home, self.projects)
            self.add_mode(self._places[ctx], first)
        self.clear_notifications()
        await self.switch_mode(self._places[ctx])
        if isinstance(self.screen, AllProjects):
            self.screen.ctx = home
        elif ctx and any(one.ctx is ctx for one in self.projects.listed):
            self._absence.arrive(ctx)
        if isinstance(self.screen, TabScreen):
            await self._bring_up_to_date(self.screen)

    async def _stays_among_all(self, pane: int | None) -> bool:
        """On the screen of all projects, go to that pane if it has it, or else into the row's project."""
        first, ctx = self.screen_stack[0], self.ctx
        if not (isinstance(first, TabScreen) and first.SHOWS_ALL and isinstance(self.screen, TabScreen)):
            return False
        while self.screen is not first:
            await self.pop_screen()
        if pane not in (None, 2, 5):
            await self._enter(ctx)
            return False
        if pane:
            await first.action_pane(pane)
        await self._bring_up_to_date(first)
        return True

    def _after_first_paint(self, ctx: AppContext) -> None:
        markdown.resume()
        self.projects.start(ctx)
        self._absence.arrive(ctx)
        if self._keys_problem:
            ctx.say(self._keys_problem, "error")
        for screen in self.screen_stack:
            if isinstance(screen, TabScreen):
                screen.tick()

    async def action_visit(self, key: str) -> None:
        """Show the screen with this key over the Board. Once built, each is kept as it was left."""
        if not isinstance(self.screen, TabScreen):
            return
        subject = self.screen.subject
        if await self._stays_among_all(int(key)):
            return
        while isinstance(self.screen, TabScreen) and self.screen.IS_PAGE:
            await self.pop_screen()
        leaving, tab = self.screen, next(tab for tab in TABS if tab.key == key)
        installed = f"{self.current_mode} {tab.title}"
        if not self.is_screen_installed(installed):
            module, _, name = tab.screen.partition(":")
            kind = getattr(import_module(f"{__package__}.screens.{module}"), name)
            self.install_screen(kind(leaving.ctx), installed)
        screen = self.get_screen(installed, TabScreen)
        if screen is not leaving:
            screen.arrive(subject)
            await (self.push_screen(screen) if isinstance(leaving, Board) else self.switch_screen(screen))
        await self._bring_up_to_date(screen)

    async def action_board(self, pane: int | None = None) -> None:
        if await self._stays_among_all(pane):
            return
        board = next(screen for screen in self.screen_stack if isinstance(screen, Board))
        if isinstance(self.screen, TabScreen):
            while self.screen is not board:
                await self.pop_screen()
            if pane:
                board.enter(board.panes[pane - 1])
            await self._bring_up_to_date(board)

    async def action_search(self) -> None:
        from waypost_tui.dialogs.search import SearchDialog

        if isinstance(self.screen, TabScreen):
            ctx = self.screen.ctx
            await self.push_screen(SearchDialog(ctx, self.screen.opener(), partial(self._open_why, ctx)))

    async def action_digest(self) -> None:
        await self._absence.show_or_close()

    async def _open_why(self, ctx: AppContext, path: str) -> None:
        from waypost_tui.screens.why_page import WhyPage

        if isinstance(self.screen, TabScreen):
            await self.push_screen(WhyPage(ctx, self.screen.tab_title, path))

    async def _open_page(self, record: Stored) -> None:
        from waypost_tui.screens.record_page import RecordPage

        if isinstance(self.screen, TabScreen):
            await self.push_screen(RecordPage(self.screen.ctx, self.screen.tab_title, record))

    async def action_close_page(self) -> None:
        if isinstance(self.screen, TabScreen) and self.screen.IS_PAGE:
            await self.pop_screen()
            await self._bring_up_to_date(self.screen)

    async def _bring_up_to_date(self, screen: TabScreen) -> None:
        # While hidden, it heard nothing of the store, the theme or the terminal's size.
        screen.fit(self.size.width)
        screen.repaint()
        await screen.ctx.live.catch_up()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "interrupt":
            return True
        # In a text field Ctrl+C copies, and beside one, or over a refused edit, it would cost a draft.
        has_draft = any(screen.has_class("holds-draft") for screen in self.screen_stack)
        return not (has_draft or self.screen.query("Input, TextArea"))

    def action_interrupt(self) -> None:
        self.exit()

    def on_unmount(self) -> None:
        self.projects.close()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, TabScreen):
            yield from screen.commands()
        yield SystemCommand("Choose a colour theme", "", self.action_change_theme)

    def action_command_palette(self) -> None:
        # Over a dialog there is nothing for it to act on.
        if isinstance(self.screen, TabScreen):
            from waypost_tui.screens.commands import Actions

            self.push_screen(Commands([Actions], placeholder="Find an action"))

    def search_themes(self) -> None:
        self.push_screen(Commands([ThemeProvider], placeholder="Find a theme"))

    def action_light_or_dark(self) -> None:
        if not themes.colourless():
            self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name
        elif self.ctx:
            self.ctx.say("NO_COLOR is set, so the terminal's own colours are used.")

    def _theme_changed(self, _: object) -> None:
        if self.ctx and self.theme != self._saved_theme:
            self._saved_theme = self.theme
            for ctx in self.projects.contexts:
                ctx.palette = Palette(self.get_css_variables(), self.console)
            self.ctx.live.repaint()
            self.run_worker(self._remember_theme(self.ctx, self.theme))

    async def _remember_theme(self, ctx: AppContext, name: str) -> None:
        try:
            await ctx.store.write(lambda session: session.run(settings.change, "theme", name))
        except WaypostError as error:
            ctx.say(f"The theme was not saved. {error.message}", "warning")


def _collect_from_now_on() -> None:
    """Turn the garbage collector back on after the first paint, exempting what the start built."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def run(session: Session | None, *, notice: str | None = None, alone: bool = False) -> int:
    """Run until the person quits, and return the exit code. With no session, offer to make a store.

    An app that is `alone` knows of no other project, and is not remembered.
    """
    markdown.postpone()
    app = Workstation(session, notice=notice, alone=alone)
    with installation.never_mixing(_UPGRADED):
        app.run()
    return app.return_code or 0


class Commands(CommandPalette):
    """Textual's command palette, made safe for keys that arrive in a burst."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "escape", "Close", priority=True)]

    def dismiss(self, result: None = None) -> AwaitComplete:
        # Closing it twice would close the screen beneath.
        return super().dismiss(result) if self.is_active else AwaitComplete()
