"""Plays an agent's side of a review: submitting, answering comments, settling a conflict and merging."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from waypost.errors import NotFound
from waypost.operations import comments, handoffs, queries, reviews, supervision, verdicts
from waypost.records import Comment, Task
from waypost.results import TaskDetail
from waypost.session import Session
from waypost.util.text import counted, one_line
from waypost_tui.demo import steps
from waypost_tui.demo.project import GitFailed, Project, git
from waypost_tui.demo.steps import Edit, Scene, Step

# A comment this many lines from a known fault is taken to be about it.
_NEAR = 2
_BY_AN_AGENT = "Reviewed by another simulated agent."


class Fix:
    """What an agent says and changes when a comment finds a fault. The first edit is at the fault."""

    def __init__(self, reply: str, *edits: Edit, meets: int | None = None) -> None:
        self.reply, self.edits, self.meets = reply, edits, meets

    def line(self, scene: Scene) -> int | None:
        """Return the fault's line, or None once it is fixed."""
        path, old, new = self.edits[0]
        text = (scene.worktree / path).read_text("utf-8")
        return text[: text.index(old)].count("\n") + 1 if old in text and new not in text else None

    def is_meant_by(self, scene: Scene, comment: Comment) -> bool:
        line = self.line(scene)
        if not (line and comment.line) or comment.path != self.edits[0].path:
            return False
        return comment.line - _NEAR <= line <= (comment.end_line or comment.line) + _NEAR

    def make(self, scene: Scene) -> str:
        steps.apply(scene, *self.edits)
        if self.meets:
            steps.check(self.meets)(scene)
        return self.reply


@dataclass(frozen=True)
class Submit:
    """Submits the work as a job's last step. Each time that it comes back, `rework` is played."""

    done: str
    tried: str = ""
    unsure: str = ""
    fixes: Sequence[Fix] = ()
    clashing: Sequence[Edit] = ()  # to make again where the trunk changed the same lines

    def __call__(self, scene: Scene) -> None:
        _submit(scene, self.done, tried=self.tried, unsure=self.unsure)

    @property
    def rework(self) -> tuple[Step, Step]:
        return self._fix, self._submit_again

    def _fix(self, scene: Scene) -> None:
        done = [*self._answer_comments(scene), *self._merge_trunk(scene)] or [self._follow_reason(scene)]
        if self.fixes:
            steps.run_tests(scene)
        scene.project.write(f"reworked-{scene.task}", " ".join(dict.fromkeys(done)))
        steps.checkpoint("Went through the review", "Submit it again")(scene)

    def _submit_again(self, scene: Scene) -> None:
        _submit(scene, f"{scene.project.read(f'reworked-{scene.task}') or ''}\n\n{self.done}".strip())

    def _answer_comments(self, scene: Scene) -> list[str]:
        """Answer each comment that waits for it, from the bottom up so that no edit moves the next."""
        name = scene.session.caller.name
        waiting = [
            one
            for one in scene.session.run(comments.in_diff, scene.task)
            if one.status == "open" and not (one.replies and one.replies[-1].author == name)
        ]
        waiting.sort(key=lambda one: -(one.line or 0))
        answers = [(one, *self._answer(scene, one)) for one in waiting]
        resolved = sum(is_fixed for *_, is_fixed in answers)
        if resolved:
            steps.change("Address the review")(scene)
        for one, text, is_fixed in answers:
            scene.session.run(comments.reply, one.id, text, resolve=is_fixed or None)
        return [f"Resolved {resolved} of {counted(len(answers), 'comment')}."] if answers else []

    def _answer(self, scene: Scene, comment: Comment) -> tuple[str, bool]:
        """Change the code if it can. Return the answer, and whether that resolves the comment."""
        if fix := next((one for one in self.fixes if one.is_meant_by(scene, comment)), None):
            return fix.make(scene), True
        file = scene.worktree / comment.path
        if comment.text.endswith("?") or comment.old_side or file.suffix != ".py" or not file.exists():
            return "I am simulated, and have no answer to that. I have left it as it is.", False
        lines = file.read_text("utf-8").splitlines(keepends=True)
        place = min(comment.line or 1, len(lines)) - 1
        indent = "".join(takewhile(" ".__eq__, "".join(lines[place:])))
        lines.insert(place, f"{indent}# From review: {one_line(comment.text, 200)}\n")
        file.write_text("".join(lines), "utf-8")
        return "I am simulated, so I only wrote that into the code.", True

    def _merge_trunk(self, scene: Scene) -> list[str]:
        """If the trunk conflicts, take its side of each conflict and make the own change again."""
        merge = ("merge", "--no-commit", "--no-ff", "main")
        try:
            git(scene.worktree, *merge)
            return []
        except GitFailed:
            pass
        finally:
            git(scene.worktree, "reset", "--hard")
        git(scene.worktree, *merge, "--strategy-option=theirs")
        lost = [one for one in self.clashing if one.new not in (scene.worktree / one.path).read_text("utf-8")]
        steps.change("Merge main", *lost)(scene)
        return ["Merged main, and kept both sides of the conflict."]

    def _follow_reason(self, scene: Scene) -> str:
        """Respond to work that came back with only a reason."""
        if fix := next((one for one in self.fixes if one.line(scene)), None):
            said = fix.make(scene)
            steps.change("Address the review")(scene)
            return said
        found = scene.session.run(queries.show, scene.task, "task")
        left = found.checkpoint if isinstance(found, TaskDetail) else None
        wanted = one_line(left.next if left and left.next else "Look at it again", 200)
        steps.commit("Address the review", "TODO.md", f"- From review: {wanted}")(scene)
        return f"I am simulated, so I only wrote it down: {wanted}"


def _submit(scene: Scene, done: str, *, tried: str = "", unsure: str = "") -> None:
    project = scene.project
    steps.say("This is ready for your review.")(scene)
    scene.session.run(handoffs.submit, scene.task, done=done, tried=tried, unsure=unsure)
    project.write(f"waited-{scene.task}", True)
    if not _is_the_persons(project, scene.task):
        with project.alone():
            project.write("unmerged", " ".join(_unmerged(project) | {scene.task}))


def _is_the_persons(project: Project, task: str) -> bool:
    return bool(project.read(f"persons-{task}"))


def _unmerged(project: Project) -> set[str]:
    return set((project.read("unmerged") or "").split())


def merge_approved(project: Project, session: Session, before: datetime) -> None:
    """Merge the work that an agent approved, and what the person approved before then and has left."""
    with project.alone():
        waiting = _unmerged(project)
        approved = [
            task
            for task in _found(session, waiting)
            if task.closed_at and (task.closed_at <= before or task.reason == _BY_AN_AGENT)
        ]
        if approved:
            project.write("unmerged", " ".join(waiting - {task.id for task in approved}))
    for task in approved:
        steps.merge(project, session, task)


def _found(session: Session, ids: set[str]) -> list[Task]:
    """Read these tasks, leaving out any that the person has deleted."""
    found = []
    for task in ids:
        with suppress(NotFound):
            found.append(session.run(queries.task, task))
    return found


def stop_waiting(project: Project, session: Session, raised_before: datetime) -> None:
    """Withdraw an own question, or review another agent's work, that the person has left alone."""
    for item in session.run(supervision.holding_work):
        if item.created_at < raised_before:
            is_own = item.author == session.caller.name
            if item.kind == "question" and is_own:
                session.run(verdicts.reject, item.id, reason="No answer came; taking the first option.")
            elif item.kind == "review" and not is_own and not _is_the_persons(project, item.id):
                session.run(reviews.approve, item.id, reason=_BY_AN_AGENT)
