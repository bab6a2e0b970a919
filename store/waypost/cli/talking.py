"""Commands for questions, answers and memos."""

from waypost.cli import options
from waypost.cli.command import argument, command, option
from waypost.cli.door import Door
from waypost.operations import messages
from waypost.render import replies
from waypost.render.layout import lines
from waypost.render.paint import accent


@command('waypost ask "Keep SMS as a fallback?" --option Keep --option Drop --hold')
@options.text_argument
@option("--task", metavar="ID", help="The task that it is about. Default: your claim, if you have one.")
@options.many("--option", "choices", metavar="TEXT", help="An answer to choose.")
@option("--hold", is_flag=True, help="Block the task until the question is answered.")
def ask(
    door: Door, text: str | None, file: str | None, task: str | None, choices: tuple[str, ...], hold: bool
) -> None:
    """Ask the person who supervises you. The answer comes as news."""
    asked = door.run(
        messages.ask,
        options.required_text(door, text, file, "question"),
        task=task,
        options=choices,
        hold=hold,
    )
    door.say(asked, replies.asked(asked))


@command("waypost answer wp-5n8rw3k0yd 2 --decide")
@argument("question_id", metavar="ID")
@options.text_argument
@option(
    "--decide",
    is_flag=True,
    help="Record the answer as a decision too. With no TEXT, use the earlier answer.",
)
def answer(door: Door, question_id: str, text: str | None, file: str | None, decide: bool) -> None:
    """Answer a question in words, or with an option's number."""
    from waypost.operations import verdicts

    said = (options.given_or_read if decide else options.required_text)(door, text, file, "answer")

    if decide:
        asked, decision = door.run(verdicts.answer_and_decide, question_id, said)
    else:
        asked, decision = door.run(messages.answer, question_id, said or ""), None
    hearer = "" if asked.author_kind == "import" else f"; {asked.author} will hear"
    answered = f"Answered {accent(asked.id)}{hearer}: {asked.answer}"
    decided = decision and replies.recorded("Recorded the decision", decision)
    door.say(asked, lines(answered, decided), decision=decision)


@command('waypost tell all "Main is frozen until 15:00"')
@argument("to", metavar="NAME|all|person")
@options.text_argument
def tell(door: Door, to: str, text: str | None, file: str | None) -> None:
    """Send a memo to one agent, to all of them, or to the person."""
    memo = door.run(messages.tell, to, options.required_text(door, text, file, "memo"))
    door.say(memo, f"Told {memo.to} ({accent(memo.id)}).")
