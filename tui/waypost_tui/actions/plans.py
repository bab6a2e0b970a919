"""Makes a plan from what the person writes in their editor. The draft is a file until the plan is made."""

import re
from pathlib import Path

from waypost import limits
from waypost.errors import SecretFound, WaypostError
from waypost.operations import plans
from waypost.session import Session
from waypost.system import textfile
from waypost.util.text import counted
from waypost_tui import terminal
from waypost_tui.context import AppContext
from waypost_tui.forms import Outcome, named, outcome

TEMPLATE = """\
# The plan's title

What it is for.

## Step 1: The first step

What to do.

- [ ] What must hold when it is done

## Step 2: The next step

<!-- A step follows the one before it. For another order, give it a line such as
"After: 1, 3" or "After: none". It may also have "Paths:", "Labels:" and "Priority:".
Save and quit to make the plan. An unchanged or empty file makes nothing. -->
"""
_NOTE = TEMPLATE[TEMPLATE.index("<!--") :].strip()
_SOURCE = "The draft"
_LONGEST = 4 * limits.PLAN  # bytes; the store then counts the characters


async def new(ctx: AppContext, _: object) -> None:
    """Open the template, or the draft that was left."""
    await _edit(ctx, Path(await ctx.store.run(plans.draft_file)))


async def _edit(ctx: AppContext, draft: Path, line: int | None = None) -> None:
    failure = None
    try:
        if not draft.exists():
            draft.parent.mkdir(exist_ok=True)
            draft.write_text(TEMPLATE, encoding="utf-8")
        before = draft.read_bytes()
        try:
            terminal.in_terminal(ctx.app, lambda: terminal.edit_file(str(draft), line))
        except terminal.EditorFailed as error:
            failure = error
        after = draft.read_bytes() if draft.exists() else b""
    except OSError as error:
        raise terminal.EditorFailed(f"Could not keep the draft in {draft} ({error.strerror}).") from None
    if after.strip() in (b"", TEMPLATE.strip().encode()):
        draft.unlink(missing_ok=True)
        ctx.say(failure.message if failure else "No plan was made.", "error" if failure else "information")
    elif failure:
        await _offer(ctx, draft, failure.message, line)
    elif after == before:
        await _offer(ctx, draft, "The draft is as you left it, so no plan was made.", line)
    else:
        await _create(ctx, draft)


async def _create(ctx: AppContext, draft: Path, *, insist: bool = False) -> None:
    text = ""

    def write(session: Session) -> Outcome:
        nonlocal text
        # Blank lines stand in for the note, so that a refusal counts lines as the editor does.
        text = textfile.read(draft, _LONGEST).replace(_NOTE, "\n" * _NOTE.count("\n"))
        reply = (session.allowing_secrets() if insist else session).ask(plans.create, text, source=_SOURCE)
        draft.unlink(missing_ok=True)
        plan = reply.value
        return outcome(f"Made {named(plan.title)}, with {counted(len(plan.steps), 'step')}.", reply, plan.id)

    try:
        await ctx.report(await ctx.store.write(write))
    except WaypostError as refusal:
        line = int(found[1]) if (found := re.match(rf"{_SOURCE}, line (\d+):", refusal.cause)) else None
        quoted = "".join(text.split("\n")[line - 1 : line]) if line else ""
        await _offer(ctx, draft, refusal.message, line, quoted, is_secret=isinstance(refusal, SecretFound))


async def _offer(
    ctx: AppContext, draft: Path, why: str, line: int | None, quoted: str = "", *, is_secret: bool = False
) -> None:
    from waypost_tui.dialogs.plan_draft import PlanDraftDialog

    async def chosen(choice: str | None) -> None:
        with ctx.reporting_errors():
            if choice == "edit":
                await _edit(ctx, draft, line)
            elif choice == "discard":
                draft.unlink(missing_ok=True)
                ctx.say("Discarded the draft.")
            elif choice:
                await _create(ctx, draft, insist=choice == "insist")
            else:
                ctx.say(f"The draft is kept. {ctx.own('n')} in the list of plans opens it again.")

    await ctx.app.push_screen(PlanDraftDialog(why, line, quoted, is_secret=is_secret), chosen)
