"""Shows why a file is as it is, over the screen that it was asked from."""

from waypost.operations import why
from waypost.render import why as sheets
from waypost_tui.context import AppContext
from waypost_tui.drawing.details import draw_sheet
from waypost_tui.screens.linked_page import LinkedPage

_SHOWN = 50


class WhyPage(LinkedPage):
    def __init__(self, ctx: AppContext, tab_title: str, target: str) -> None:
        super().__init__(ctx, tab_title, "Why", "Asking git…")
        self._target = target

    async def read(self) -> None:
        found = await self.ctx.store.read_slowly(lambda session: session.run(why.why, self._target, _SHOWN))
        sheet = sheets.sheet(found, self.ctx.now(), _SHOWN)
        await self.link(sheet)
        self.pane.write(draw_sheet(sheet))
