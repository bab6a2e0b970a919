"""The README's recording: the real app on the demo's project, driven by key presses."""

from tests.tui import film
from tests.tui.driver import running
from waypost_tui.demo import steps
from waypost_tui.demo.agent import Agent

SIZE = (112, 28)
TITLE = "Waypost's workstation: watching agents, answering a question, and reviewing and merging a change"


async def record(project, dev, clock):
    frames = []

    def play(name, job):
        """The simulated agent takes its next step, in a session of its own."""
        agent = Agent(project, name, clock)
        agent.advance(steps.id_of(project, job))
        agent.close()

    async with running(dev, size=SIZE) as ui:

        async def shot(caption, keys="", *, shows, seconds=2.2, label=None):
            await ui.press(*keys.split())
            await ui.sees(shows)
            await ui.loses("Reading…")
            await ui.pilot.pause(0.5)
            await ui.settle()
            frames.append(film.Frame(ui.strips, caption, label or keys, seconds))
            await ui.clear_toasts()

        await ui.press("2", "j", "j", "j", "j")
        await shot("The Board shows the tasks, who holds them, and what was decided.", shows="Double click")
        play("claude-amber", "double-charge")
        live = "An agent records a decision, and it appears at once."
        await shot(live, shows="Send an idempotency", seconds=3)

        await shot("The Inbox lists what needs you.", "5", shows="Accept coupon codes")
        await shot("An agent has a question.", "j j a", shows="type an answer", seconds=2.6)
        await shot("One key answers it.", "1", shows="Told claude-dune")

        await ui.press("g", "d", "/")
        await ui.type("today >=")
        await ui.press("enter", "escape")
        await shot("Read the diff of the work that an agent submitted.", shows="today >=", label="d")
        await ui.press("m")
        await ui.type("This ends a day early.")
        await shot("Comment on a line.", shows="a day early", label="m")
        await ui.press("ctrl+s", "R")
        await shot("Send the work back.", "ctrl+s", shows="back to gemini-coral", seconds=1.6, label="R")
        play("gemini-coral", "coupons")
        play("gemini-coral", "coupons")
        await ui.sees("Accept coupon codes")
        await ui.press("g")
        await shot("When it returns, you see only what has changed.", "d", shows="today > ", seconds=3.4)
        await shot("Approve it.", "a", shows="Approved", seconds=1.6)
        await shot("Merge it.", "M", shows="into main", seconds=1.8)
        await shot("The work is on main. Nothing was pushed.", "enter", shows="Merged", seconds=3)
    return film.svg(frames, TITLE)
