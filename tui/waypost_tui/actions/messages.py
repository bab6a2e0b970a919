"""Answers agents' questions and sends them memos."""

from waypost.operations import messages, supervision, verdicts
from waypost.records import ALL, Question, Stored, Task
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.actions import agents
from waypost_tui.actions.asking import ask
from waypost_tui.context import AppContext
from waypost_tui.forms import Answers, Field, Form, Outcome, named, outcome


async def answer(ctx: AppContext, question: Question) -> None:
    from waypost_tui.dialogs.prompts import IN_WORDS, Options, numbered

    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(messages.answer, question.id, answers["answer"])
        said = f"Told {question.author} {named(reply.value.answer or '')}."
        said += f" {ctx.own('A')} records it as a decision."
        return outcome(said, reply)._replace(answered=question.id)

    async def chosen(index: int | None) -> None:
        if index == IN_WORDS:
            field = Field("answer", "Answer", hint="Your words", options=question.options, needed=True)
            await ask(ctx, Form(title, [field], save, context=numbered(question.text, question.options)))
        elif index is not None:
            await ctx.do(lambda session: save(session, {"answer": question.options[index]}))

    title = f"{question.author} asks"
    if question.options:
        await ctx.app.push_screen(Options(title, question.text, question.options), chosen)
    else:
        await chosen(IN_WORDS)


async def answer_on_task(ctx: AppContext, task: Task) -> bool:
    """Offer the task's first open question for an answer. Return False if it has none."""
    asked = await ctx.store.run(messages.questions_on, task.id)
    if waiting := next((question for question in asked if question.status == "open"), None):
        await answer(ctx, waiting)
    return waiting is not None


async def decide_by_answer(ctx: AppContext, selected: object) -> None:
    # Answering moves the cursor on, so the answer just given outranks the selection.
    question = ctx.just_answered or (selected.id if isinstance(selected, Question) else None)
    if question is None:
        ctx.say("Answer a question first: this key records the answer as a decision.", "warning")
        return

    await ctx.write("Recorded the answer as a decision.", verdicts.decide_by_answer, question)


async def tell(ctx: AppContext, about: object) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(messages.tell, answers["to"].strip(), answers["text"])
        return outcome(f"Told {reply.value.to}.", reply)

    names = [agent.address for agent in await ctx.store.run(supervision.everyone)]
    to = await agents.address_of(ctx, about) if isinstance(about, Stored) else None
    fields = (
        Field("text", "Memo", hint="It arrives as news", needed=True),
        Field("to", "To", one_line(to or ALL), options=[ALL, *names], needed=True),
    )
    await ask(ctx, Form("Tell", fields, save))
