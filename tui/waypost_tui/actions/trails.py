"""Clears what the hooks saw agents do."""

from collections import Counter
from collections.abc import Sequence

from waypost.operations import trails
from waypost.records import Task
from waypost.session import Session
from waypost.util.text import counted
from waypost_tui.actions.asking import ask_first
from waypost_tui.context import AppContext
from waypost_tui.forms import Outcome

_CONSEQUENCE = "Whoever resumes the work will not be told what the hooks saw. It cannot be undone."


async def clear(ctx: AppContext, selected: object) -> None:
    """Offer the selected task's trails, each agent's, and all of them."""
    from waypost_tui.dialogs.picker import Choice, Picker

    kept = (await ctx.store.run(trails.kept)).items
    if not kept:
        ctx.say("No trail is kept here.")
        return
    # An agent and a task, where None means any.
    offers: list[Choice[tuple[str | None, str | None]]] = []
    if isinstance(selected, Task) and (count := sum(one.task == selected.id for one in kept)):
        offers.append(Choice((None, selected.id), f"On {selected.title}", counted(count, "trail")))
    for agent, count in sorted(Counter(one.agent for one in kept).items()):
        offers.append(Choice((agent, None), f"Of {agent}", counted(count, "trail")))
    offers.append(Choice((None, None), "All", counted(len(kept), "trail")))

    async def find(text: str) -> Sequence[Choice[tuple[str | None, str | None]]]:
        return [one for one in offers if text.casefold() in one.label.casefold()]

    async def chosen(choice: Choice[tuple[str | None, str | None]] | None) -> None:
        if choice:
            agent, task = choice.value

            def write(session: Session) -> Outcome:
                return Outcome(f"Cleared {counted(session.run(trails.clear, agent, task), 'trail')}.")

            await ask_first(ctx, f"Clear {choice.aside}", choice.label, _CONSEQUENCE, "clear", write)

    await ctx.app.push_screen(Picker("Clear which trails?", find), chosen)
