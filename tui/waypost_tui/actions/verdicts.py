"""Approves, sends back, reassigns and withdraws records, clears the Inbox, and undoes."""

from collections.abc import Awaitable, Callable, Sequence

from waypost.operations import comments, conflicts, knowledge, queries, supervision, verdicts
from waypost.records import Checkpoint, Decision, Document, Knowledge, Memo, Proposal, Question, Stored, Task
from waypost.render import landing
from waypost.render.layout import joined
from waypost.results import Concern, Conflict
from waypost.session import Session
from waypost.util.text import counted
from waypost_tui.actions.asking import ask, ask_first
from waypost_tui.context import AppContext, Then
from waypost_tui.drawing.details import kind_of
from waypost_tui.drawing.rows import headline
from waypost_tui.forms import Answers, Field, Form, Outcome, named, outcome
from waypost_tui.terminal import hold_keys_for


async def approve(ctx: AppContext, record: Stored, then: Then = None) -> None:
    """Approve at once, unless it is work with something to know first."""
    if isinstance(record, Knowledge) and record.reviewed:
        # Nothing would be written, so an offer of undo would take back an earlier action.
        ctx.say(f"A person has already written or approved {named(headline(record))}.")
        return
    known: list[Concern] = []

    def write(session: Session) -> Outcome:
        reply = session.ask(verdicts.approve, record.id, kind=kind_of(record), known=known)
        verb = "Marked as read:" if reply.value.outcome == "read" else "Approved"
        freed = ", ".join(named(task.title) for task in reply.value.unblocked)
        said = (f"{verb} {named(headline(record))}.", freed and f"That frees {freed}.")
        step = landing.next_step(reply.value, session.wording)
        # The cursor stays with work that has yet to be merged, so that the next key can do it.
        return outcome(joined(*said, step, by=" "), reply, record.id if step else None)

    async def decide(concerns: Sequence[Concern]) -> None:
        known.extend(concerns)
        if not concerns:
            await ctx.do(write, then)
            return
        can_rerun = any(one.type == "check" for one in concerns)
        advice = f" To run a check again, cancel and press {ctx.own('V')}." * can_rerun
        items = [f"! {one.text}" for one in concerns]
        await ask_first(
            ctx,
            "Approve anyway?",
            headline(record),
            f"This closes the task.{advice}",
            "approve",
            write,
            items,
            then,
        )

    await with_concerns(ctx, [record.id] if isinstance(record, Task | Checkpoint) else [], decide)


async def with_concerns(
    ctx: AppContext, work: Sequence[str], decide: Callable[[Sequence[Concern]], Awaitable[None]]
) -> None:
    """Read what should be known before this work is approved, and pass it to `decide`."""

    async def read() -> None:
        with ctx.reporting_errors():
            # On a thread of its own, since it may ask git and must not queue behind a diff.
            await decide(await ctx.store.detached(lambda session: session.run(verdicts.concerns, work)))

    await (hold_keys_for(ctx.app, read()) if work else decide(()))


async def rerun(ctx: AppContext, work: Task | Checkpoint) -> None:
    from waypost_tui.dialogs.rerun import open_rerun

    if task := work.id if isinstance(work, Task) else work.task:
        await open_rerun(ctx, task, ctx.live.catch_up)
    else:
        ctx.say("This is about no task, so it has no checks.", "warning")


async def confirm(ctx: AppContext, record: Knowledge) -> None:
    if record.paths:
        done = f"Confirmed that {named(headline(record))} still holds."
        await ctx.write(done, knowledge.confirm, [record.id], kind=kind_of(record))
    else:
        ctx.say("This names no paths, so it never goes stale.", "warning")


async def resolve(ctx: AppContext, conflict: Conflict) -> None:
    from waypost_tui.dialogs.prompts import Sides

    async def chosen(side: int | None) -> None:
        if side:
            await ctx.write(f"Settled {named(conflict.title)}.", conflicts.resolve, conflict.id, side)

    await ctx.app.push_screen(Sides(conflict), chosen)


async def send_back(ctx: AppContext, work: Task | Checkpoint, then: Then = None) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(verdicts.reject, work.id, reason=answers["reason"], kind=kind_of(work))
        return outcome(f"Sent {named(headline(reply.value.record))} back to {author}.", reply)

    # It asks git, and the slow thread may be busy with a diff.
    author, conflict = await ctx.store.detached(
        lambda session: session.run(verdicts.draft_rejection, work.id, kind=kind_of(work))
    )
    task = work.id if isinstance(work, Task) else work.task
    going = await ctx.store.run(comments.unresolved, task) if task else ()
    hint = (
        f"Optional: {counted(len(going), 'comment goes', 'comments go')} with it"
        if going
        else "What must change"
    )
    reason = Field("reason", "Reason", conflict, hint=hint, needed=not going)
    await ask(
        ctx,
        Form(f"Send back to {author}", [reason], save, headline(work), context=conflict, verb="send"),
        then,
    )


async def reassign(ctx: AppContext, work: Task | Checkpoint, then: Then = None) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        to = answers["to"].strip()
        reply = session.ask(verdicts.reject, work.id, to=to, reason=answers["reason"], kind=kind_of(work))
        return outcome(f"Reassigned {named(headline(reply.value.record))} to {to}.", reply)

    names = [*dict.fromkeys(agent.name for agent in await ctx.store.run(supervision.everyone))]
    fields = (
        Field("to", "To", hint="↓ picks an agent" if names else "A name", options=names, needed=True),
        Field("reason", "Next", hint="Optional: the first thing to do"),
    )
    await ask(ctx, Form("Reassign", fields, save, headline(work)), then)


async def withdraw(ctx: AppContext, record: Decision | Document | Proposal | Question | Memo) -> None:
    title, done = ("Turn down", "Turned down") if isinstance(record, Proposal) else ("Withdraw", "Withdrew")

    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(verdicts.reject, record.id, reason=answers["reason"], kind=kind_of(record))
        return outcome(f"{done} {named(headline(record))}.", reply)

    reason = Field("reason", "Reason", hint="Optional; whoever it concerns is told")
    await ask(ctx, Form(title, [reason], save, headline(record)))


async def merge(ctx: AppContext, work: Task | Checkpoint, then: Then = None) -> None:
    from waypost.operations import merges
    from waypost_tui.dialogs.merge import MergeDialog

    def closed(is_in: bool | None) -> None:
        if is_in and then:
            then()

    task_id = work.id if isinstance(work, Task) else work.task or work.id
    with ctx.reporting_errors():
        plan, warnings = await ctx.store.detached(lambda session: session.ask(merges.plan, task_id))
        task = await ctx.store.run(queries.task, task_id)
        ctx.app.clear_notifications()  # the approval's would cover the dialog, and offer an undo
        await ctx.app.push_screen(MergeDialog(ctx, task, plan), closed)
        if warnings:
            ctx.say(" ".join(warnings), "warning")


async def review(ctx: AppContext, work: Task | Checkpoint, *, at_diff: bool = True) -> None:
    from waypost_tui.review.dialog import ReviewDialog

    async def rule(verdict: str, close: Then) -> None:
        await {"approve": approve, "send back": send_back, "reassign": reassign, "merge": merge}[verdict](
            ctx, work, close
        )

    task = work.id if isinstance(work, Task) else work.task
    if task is None:
        ctx.say("This is about no task, so it has no diff.", "warning")
    else:
        await ctx.app.push_screen(ReviewDialog(ctx, work, task, rule, at_diff=at_diff))


async def clear(ctx: AppContext, record: Stored) -> None:
    def write(session: Session) -> Outcome:
        reply = session.ask(verdicts.clear, [record.id])
        if doing := reply.value[0].doing:
            # Nothing is journalled, so undo is not offered: it would take back an earlier action.
            return Outcome(f"Cleared {doing.agent} from the Inbox until it is stuck anew.")
        return outcome(f"Cleared {named(reply.value[0].title)}.", reply)

    await ctx.do(write)


async def clear_all(ctx: AppContext, _: object) -> None:
    def write(session: Session) -> Outcome:
        reply = session.ask(verdicts.clear)
        if not reply.value:
            return Outcome("Nothing in the Inbox only informs.")
        return outcome(f"Cleared {counted(len(reply.value), 'item')}, approving none.", reply)

    await ctx.do(write)


async def undo(ctx: AppContext, _: object) -> None:
    await ctx.undo()
