"""Records and corrects decisions, invariants and memories."""

from collections.abc import Sequence
from functools import partial

from waypost.operations import knowledge, supervision, tasks
from waypost.records import Decision, Invariant, Knowledge, Memory, Task
from waypost.session import Session
from waypost.util.text import counted, one_line
from waypost_tui.actions.asking import ask, ask_first
from waypost_tui.context import AppContext
from waypost_tui.forms import Answers, Field, Form, Outcome, lines, named, outcome, paths_field


async def new_decision(ctx: AppContext, _: object) -> None:
    await ask(ctx, Form("New decision", _decision_fields(None), _decide))


async def decide_on_task(ctx: AppContext, task: Task) -> None:
    await ask(ctx, Form("New decision", _decision_fields(None), partial(_decide, task=task.id), task.title))


async def supersede(ctx: AppContext, old: Decision) -> None:
    fields = _decision_fields(old)

    def save(session: Session, answers: Answers) -> Outcome:
        changed = [field.name for field in fields if answers[field.name] != field.value]
        if not changed:
            return Outcome("Nothing changed.")
        if changed == ["when"]:
            reply = session.ask(knowledge.set_when, old.id, answers["when"], kind="decision")
            return outcome(f"Saved when to show {named(old.choice)}.", reply)
        return _decide(session, answers, supersedes=old.id)

    def supersede_latest(session: Session, answers: Answers) -> Outcome:
        latest = session.run(knowledge.decision, old.id)
        while latest.superseded_by:
            latest = session.run(knowledge.decision, latest.superseded_by[-1])
        return _decide(session, answers, supersedes=latest.id)

    await ask(ctx, Form(f"Supersede {old.id}", fields, save, overwrite=supersede_latest))


async def rework(ctx: AppContext, overruled: Decision) -> None:
    await offer_rework(ctx, [overruled.id])


async def offer_rework(ctx: AppContext, overruled: Sequence[str]) -> None:
    """List the work done under these decisions, and offer a task for each decision."""
    found = await ctx.store.read(lambda session: [session.run(supervision.rework, one) for one in overruled])
    if not (drafts := [one for one in found if one.work]):
        ctx.say("No work was done under that decision.")
        return

    def write(session: Session) -> Outcome:
        reply = session.ask(tasks.create_reworks, drafts)
        return outcome(f"Created {', '.join(named(task.title) for task in reply.value)}.", reply)

    work = {one.id: one for draft in drafts for one in draft.work}.values()
    await ask_first(
        ctx,
        "Rework",
        ", ".join(named(one.choice) for one in drafts) if drafts[1:] else drafts[0].choice,
        f"While {'these' if drafts[1:] else 'this'} stood, work was done on {counted(len(work), 'task')}:",
        f"make {len(drafts)} rework tasks" if drafts[1:] else "make a rework task",
        write,
        [f"{one_line(one.title, 24)} ({one.status}): {one.why}" for one in work],
        otherwise="no rework",  # "cancel" would seem to bring the decision back
    )


async def new_memory(ctx: AppContext, _: object) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(
            knowledge.remember,
            answers["text"],
            key=answers["key"].strip() or None,
            paths=lines(answers["paths"]) or None,
            when=answers["when"] or None,
        )
        return outcome(f"Remembered as {reply.value.id}.", reply, select=reply.value.id)

    fields = (
        Field("text", "Memory", kind="text", hint="What every agent should know"),
        Field("key", "Key", hint="Optional; a key in use is rewritten"),
        paths_field(()),
        _when_field(""),
    )
    await ask(ctx, Form("New memory", fields, save))


async def edit_memory(ctx: AppContext, memory: Memory) -> None:
    def save(version: int | None, session: Session, answers: Answers) -> Outcome:
        reply = session.ask(
            knowledge.remember,
            answers["text"],
            key=memory.key,
            paths=_changed_paths(memory, answers),
            when=None if answers["when"] == memory.when else answers["when"],
            if_version=version,
        )
        return outcome(f"Saved {memory.id}.", reply)

    fields = [
        Field("text", "Memory", memory.text, "text"),
        paths_field(memory.paths),
        _when_field(memory.when),
    ]
    await ask(
        ctx, Form("Edit memory", fields, partial(save, memory.version), memory.key, partial(save, None))
    )


async def forget(ctx: AppContext, memory: Memory) -> None:
    await ctx.write(f"Forgot {memory.id}.", knowledge.forget, memory.key)


async def promote(ctx: AppContext, memory: Memory) -> None:
    def write(session: Session) -> Outcome:
        reply = session.ask(knowledge.promote, memory.key)
        return outcome(f"{named(memory.text)} is now an invariant.", reply, select=reply.value.id)

    await ctx.do(write)


async def new_invariant(ctx: AppContext, _: object) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(knowledge.add_invariant, answers["text"], paths=lines(answers["paths"]))
        return outcome("Added the invariant.", reply, select=reply.value.id)

    fields = [Field("text", "Rule", hint="What every change must keep"), paths_field(())]
    await ask(ctx, Form("New invariant", fields, save))


async def edit_invariant(ctx: AppContext, invariant: Invariant) -> None:
    def save(version: int | None, session: Session, answers: Answers) -> Outcome:
        reply = session.ask(
            knowledge.edit_invariant,
            invariant.id,
            answers["text"],
            paths=_changed_paths(invariant, answers),
            if_version=version,
        )
        return outcome("Saved the invariant.", reply)

    fields = [Field("text", "Rule", invariant.text, "text"), paths_field(invariant.paths)]
    await ask(ctx, Form("Edit invariant", fields, partial(save, invariant.version), "", partial(save, None)))


async def retire(ctx: AppContext, invariant: Invariant) -> None:
    await ctx.write(f"Retired {named(invariant.text)}.", knowledge.retire_invariant, invariant.id)


def _changed_paths(record: Knowledge, answers: Answers) -> list[str] | None:
    paths = lines(answers["paths"])
    return None if paths == list(record.paths) else paths


def _decision_fields(old: Decision | None) -> tuple[Field, ...]:
    rejected = [f"{one.option}: {one.why}" if one.why else one.option for one in old.rejected] if old else []
    return (
        Field("choice", "Choice", old.choice if old else "", hint="What was decided"),
        Field("why", "Why", old.why if old else "", "text", "The reason", needed=True),
        Field("rejected", "Rejected", "\n".join(rejected), "text", "One a line, as option: why not"),
        paths_field(old.paths if old else ()),
        _when_field(old.when if old else ""),
    )


def _when_field(when: str) -> Field:
    return Field("when", "When", when, hint="Future work that should be shown it, in that work's words")


def _decide(
    session: Session, answers: Answers, *, task: str | None = None, supersedes: str | None = None
) -> Outcome:
    reply = session.ask(
        knowledge.decide,
        answers["choice"],
        why=answers["why"],
        rejected=lines(answers["rejected"]),
        paths=lines(answers["paths"]),
        when=answers["when"],
        task=task,
        supersedes=supersedes,
    )
    # A decision on a task shows in that task's detail, so the cursor stays there.
    return outcome(f"Decided {named(answers['choice'])}.", reply, select=None if task else reply.value.id)
