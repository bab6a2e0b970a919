"""Runs the person's own commands on the work under review, and on the file and line under the cursor."""

from contextlib import suppress
from typing import ClassVar

from textual.binding import BindingType

from waypost.errors import Refused
from waypost.operations import diffs, queries
from waypost_tui import keys
from waypost_tui.review.files import stamp
from waypost_tui.review.screen import ReviewScreen


class Commands(ReviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [keys.COMMANDS]
    HELP_TITLE = "Review"

    def on_mount(self) -> None:
        keys.bind_commands(self, self.ctx.commands)

    async def action_command(self, index: int | None = None) -> None:
        from waypost_tui.dialogs.commands import Selection, run_or_offer

        store, section, place = self.ctx.store, self.diff.section, self.diff.place
        with self.ctx.reporting_errors():
            task = await store.run(queries.task, self.task_id)
            values = {"id": task.id, "title": task.title}
            if section and place and (self.at_diff or self.has_class("wide")):
                with suppress(Refused):  # a command that needs the file says so
                    values["file"] = await store.read_slowly(
                        lambda session: session.run(diffs.path_on_disk, task.id, section.file)
                    )
                    values["line"] = str(self.diff.line_on_disk)
            before = stamp(values.get("file", ""))

            async def show_changes() -> None:
                if place and stamp(values.get("file", "")) != before:
                    await self.show_diff(self.choice)
                    await self.diff.go_to(place.path, int(values["line"]))

            await run_or_offer(self.ctx, index, Selection(task.id, values), show_changes)
