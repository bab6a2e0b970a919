"""The sections of each kind of record, and of a review. Text and the workstation both show these.

To add a section, yield it from the function for its record. To add a kind, add a case to `_sheet`.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from waypost import records
from waypost.hints import Hint, Wording, as_command
from waypost.records import Checkpoint, Claim, Decision, Document, Knowledge, Link, Task
from waypost.render import comments, fitting, knowledge, landing, rounds, spans, tasks, trails
from waypost.render.layout import joined, sheet_text
from waypost.render.paint import faint
from waypost.render.spans import Line, Section, Sheet, Span, Spans, byline, dotted, fact, prose, said, toned
from waypost.results import (
    Changes,
    Conflict,
    DecisionDetail,
    Detail,
    DetailWithLists,
    Finding,
    InboxItem,
    MemoryDetail,
    Review,
    TaskDetail,
)
from waypost.results.graph import TaskInGraph
from waypost.util.text import counted, one_line
from waypost.util.times import age, local

_HISTORY_IN_TEXT = 8
_WHOLE_PROPOSAL = 50  # lines; of a longer text, only the changes are shown
_LISTS = {
    "done_before": "of what was done",
    "earlier_versions": "of its versions",
    "chain": "in its chain",
    "discovered": "that it discovered",
}
_TRUE_OF_ANY_EPIC = ("is of type ", "has ")  # how two of the reasons for not being ready start
_CHECKPOINTS = {"handoff": "Handoff", "submission": "Submitted", "rejection": "Sent back"}


def detail(shown: Detail, now: datetime, wording: Wording = as_command, limit: int = 0) -> str:
    return sheet_text(shown.record.id, sheet(shown, now, changes=_HISTORY_IN_TEXT, limit=limit), wording)


def change(one: records.Change) -> str:
    return f"{faint(local(one.at))}  {one_line(one.actor)} {one.summary}"


def sheet(
    shown: Detail,
    now: datetime,
    about: Sequence[Task | Link] = (),
    changes: int | None = None,
    limit: int = 0,
) -> Sheet:
    """A record with its latest `changes`. Tasks that it is `about` are named by title, and others by id."""
    on_tasks: list[Line | None] = [tasks.mention(task, now, "Task") for task in about]
    ids = shown.record.tasks if isinstance(shown.record, Document) else [getattr(shown.record, "task", "")]
    found = _sheet(shown, now, on_tasks or [fact("Task", task) for task in ids], limit)
    # Right under the record's own words, which are a decision's title and the others' text.
    place = next((at + 1 for at, one in enumerate(found.sections) if one.name == "text"), 0)
    found.sections[place:place] = map(_finding, shown.findings)
    found.sections.insert(
        0, _untitled("unheard", fact("Not yet heard by", ", ".join(shown.unheard_by), "warning"))
    )
    latest = shown.history.items[:changes]
    history = [
        Line(
            ((one_line(one.actor), "plain"), (f" {one.summary}", "muted")),
            mark=(age(one.at, now).rjust(4) + " ", "muted"),
            lead=f"{local(one.at)}  ",
        )
        for one in latest
        if not (one.kind == "task" and one.action in records.ECHOED_ACTIONS)
    ]
    older = _more(shown.history.total - len(latest), Hint("see them", "history", shown.record.id))
    rest = fitting.everything(shown.record.id)
    counts = shown.left_out if isinstance(shown, DetailWithLists) else {}
    found.sections += [_left_out(counts, rest), Section("history", "History", (*history, older))]
    return fitting.fitted(found, limit, rest)


def review_sheet(
    work: Review,
    changed: Changes | None,
    now: datetime,
    most_files: int = 200,
    limit: int = 0,
) -> Sheet:
    """Work as its reviewer needs it. `changed` is None until git has answered."""
    task, point = work.record, work.handover
    files = changed.files if changed else ()
    added, removed = sum(one.added or 0 for one in files), sum(one.removed or 0 for one in files)
    totals = f"{counted(len(files), 'file')} · +{added:,} -{removed:,}" if files else ""
    rest = fitting.everything(task.id, "review")
    if point and (changed is None or files):  # git's own list comes further down
        point = replace(point, edited_files=())
    sections = (
        Section("checkpoint", "", tasks.checkpoint_lines(point, with_git=False) if point else ()),
        landing.section(changed.landing if changed else None),
        rounds.asked(work, now),
        comments.section(work.comments, now),
        *_attempts(work.attempts, now),
        *_evidence(work, now),
        _reading(task, work.documents, now),
        _untitled(
            "links", *_decided(work.decisions, now), *(tasks.mention(one, now) for one in work.discovered)
        ),
        _questions(work.questions, now),
        rounds.governed(changed.governing if changed else (), limit or most_files or 200),
        Section("git", "Git", _git(work, changed, most_files), (totals, "muted")),
        *(
            Section("earlier work", "Earlier work", tasks.earlier_lines(one), (one_line(one.holder), "muted"))
            for one in (changed.earlier if changed else ())
        ),
        Section("description", "Asked for", [prose(task.description)]),
        _left_out(work.left_out, rest),
    )
    facts = _signed(_heading(point), point, now) if point else dotted(toned(tasks.state_of(task)))
    return fitting.fitted(Sheet(one_line(task.title), facts, sections), limit, rest)


def _sheet(shown: Detail, now: datetime, on_tasks: list[Line | None], limit: int) -> Sheet:
    about = _untitled("about", *on_tasks)
    match one := shown.record:
        case Task() if isinstance(shown, TaskDetail):
            return Sheet(one_line(one.title), _task_facts(shown, now), _task(shown, now, limit))
        case Decision():
            facts = _signed("decision", one, now, (knowledge.FORKED * one.forked, spans.tone("forked")))
            chain = shown.chain if isinstance(shown, DecisionDetail) else ()
            return Sheet(
                one_line(one.choice), facts, (*_decision(one, chain, on_tasks, now), _related(shown))
            )
        case records.Invariant():
            return Sheet("Every change must keep this", _signed("invariant", one, now), _rule(one, one.text))
        case records.Memory():
            facts = dotted(("memory", "accent"), byline(one.updated_by, one.updated_at, now))
            earlier = shown.earlier_versions if isinstance(shown, MemoryDetail) else ()
            settle: Span = ("an edit settles it", spans.tone("conflict"))
            versions = (
                *(Section("rival", knowledge.RIVAL, [prose(text)], settle) for text in one.rival_texts),
                *(
                    Section("earlier", "Earlier", [prose(v.text)], byline(v.author, v.at, now))
                    for v in earlier
                ),
            )
            return Sheet(one_line(one.key), facts, (*_rule(one, one.text), *versions, _related(shown)))
        case Document():
            revision: Span = ("" if one.file else f"revision {one.revision}", "muted")
            facts = dotted(
                (one.type, "accent"), *_states(one), revision, byline(one.updated_by, one.updated_at, now)
            )
            where = _untitled("about", fact("File", one.file), *on_tasks, _paths(one))
            text = _untitled("document", Line(hint=Hint("read its text", "doc show", one.id)))
            return Sheet(one_line(one.title), facts, (_staleness(one), where, text))
        case records.Verification():
            output = tasks.verification_lines(one, now, len(one.output))
            return Sheet("Verification", (), (about, _untitled("verification", *output)))
        case records.Question():
            holds: Span = ("holds its task" * (one.hold and one.status == "open"), spans.tone("asked"))
            parts = (
                _untitled("text", prose(one.text)),
                Section("options", "Options", knowledge.option_lines(one)),
                Section("answer", "Answer", [prose(one.answer)], (one_line(one.answered_by or ""), "muted")),
            )
            facts = dotted(
                (f"{one.status} question", "accent"), holds, byline(one.author, one.created_at, now)
            )
            return Sheet(one_line(f"{one.author} asks"), facts, (*parts, about))
        case records.Memo():
            title = one_line(f"{one.author} to {one.to}")
            return Sheet(title, _signed("memo", one, now), [_untitled("text", prose(one.text))])
        case records.Proposal():
            title = f"Proposal to {'change' if one.after else 'withdraw'} this {one.target_kind}"
            return Sheet(one_line(title), _signed(one.status, one, now), _proposal(one))
        case Checkpoint():
            title = on_tasks[0].body[0][0] if on_tasks[0] and on_tasks[0].id else _heading(one)
            account = _untitled("checkpoint", *tasks.checkpoint_lines(one))
            return Sheet(title, _signed(_heading(one).lower(), one, now), (account, about))
        case records.Note():
            return Sheet("", _signed("note", one, now), (_untitled("text", prose(one.text)), about))
        case InboxItem() if one.doing:
            from waypost.render import attention

            facts = dotted(("agent", "accent"), ("holds no claim", "muted"))
            return Sheet(one_line(one.author), facts, [Section("state", "", attention.lines(one.doing, now))])
        case Conflict():
            facts = dotted(toned("conflict"), (one.type, "muted"), (one.record, "muted"))
            return Sheet(one_line(one.title), facts, _sides(one, now))
    return Sheet("", _signed(shown.kind, one, now), ())


def _task_facts(shown: TaskDetail, now: datetime) -> Spans:
    task, state = shown.record, tasks.state_of(shown.record)
    is_asked = state == "blocked" and any(one.hold and one.status == "open" for one in shown.questions)
    labels = " ".join(f"#{label}" for label in task.labels)
    return dotted(
        toned("asked" if is_asked else state),
        tasks.priority_of(task),
        (task.type, "muted"),
        (labels, "muted"),
        (f"by {task.author}, {age(task.created_at, now)} ago", "muted"),
    )


def _task(shown: TaskDetail, now: datetime, limit: int) -> Iterator[Section]:
    """What is needed to resume the task comes first."""
    task, point, children = shown.record, shown.checkpoint, shown.children
    yield Section("state", "", _state(shown, now))
    yield landing.section(shown.landing, is_approved=True)
    yield _questions(shown.questions, now)
    if point:
        signed = byline(point.author, point.created_at, now)
        standing = replace(point, next="") if shown.checkpoint_outlived else point
        said = tasks.checkpoint_lines(standing, done_before=[one.done for one in shown.done_before])
        yield Section("checkpoint", _heading(point), said, signed)
    yield comments.section(shown.comments, now)
    if not limit:
        yield from (trails.whole(one, now) for one in shown.trails)
    elif task.status != "closed":
        yield from trails.briefly(shown.trails, now, fitting.everything(task.id))
    yield from _attempts((one for one in shown.attempts if one != point), now)
    yield _untitled("description", prose(task.description))
    yield _reading(task, shown.documents, now)
    yield from _evidence(shown, now)
    yield Section("prompt", "Prompt", [prose(task.prompt)])
    yield _untitled("links", *_decided(shown.decisions, now), *_links(shown, now), _paths(task))
    rest = _more(children.total - len(children.items), Hint("list them", "list", all=True, parent=task.id))
    yield Section("children", "Children", (*(tasks.mention(child, now) for child in children.items), rest))
    notes = (Line((byline(note.author, note.created_at, now),), prose=note.text) for note in shown.notes)
    yield Section("notes", "Notes", notes)
    # `_beads` is the importer's own bookkeeping.
    extra = (_imported(name, value) for name, value in shown.extra.items() if name != "_beads")
    yield Section("imported", "Imported fields", extra)


def _links(shown: TaskDetail, now: datetime) -> Iterator[Line]:
    """Where the graph was read too, its trees stand in for the links that they start with."""
    if not isinstance(shown, TaskInGraph):
        yield from (tasks.mention(link, now) for link in shown.links)
        return
    trees = {"blocked-by": shown.graph.waits_on, "blocks": shown.graph.holds_up}
    yield from (tasks.mention(link, now) for link in shown.links if link.relation == "parent")
    for relation, tree in trees.items():
        yield from tasks.branch_lines(tree, relation, now)
    yield from (tasks.mention(link, now) for link in shown.links if link.relation not in ("parent", *trees))


def _state(shown: TaskDetail, now: datetime) -> Iterator[Line | None]:
    task, reasons = shown.record, shown.why_not_ready
    if task.type == "epic":
        steps = f"{shown.closed_count:,} of {counted(shown.step_count, 'step')} closed"
        yield fact("Progress", steps if shown.step_count else "no steps")
        reasons = tuple(one for one in reasons if not one.startswith(_TRUE_OF_ANY_EPIC))
    if claim := task.claim:
        holder: Span = (joined(claim.holder, tasks.other_machine(claim), by=" on "), "plain")
        since: Span = (f" · since {local(claim.since)}", "muted")
        is_stuck = shown.doing and shown.doing.stuck
        mark = spans.STUCK if is_stuck else spans.CLAIM_STATES[claim.state]
        lease = () if is_stuck else _lease(claim, now)
        yield Line(dotted(holder, *lease), ("Claim", "muted"), mark=mark, tail=(since,))
        if shown.doing:
            from waypost.render import attention

            yield from attention.lines(shown.doing, now)
        folder = os.path.basename(claim.worktree or "")
        where = tasks.place("Where", claim.branch or folder, task.commit, claim.worktree)
        yield where and where._replace(
            flag=(f"in {folder}" * (folder not in ("", claim.branch or folder)), "muted")
        )
    else:
        yield fact("Assignee", task.assignee)
        yield tasks.place("Closed on" if task.status == "closed" else "Where", task.branch, task.commit)
    if task.status == "closed":
        yield prose(task.reason, "Outcome")
    elif task.status != "review" and (task.held or not claim):
        yield from (fact("Not ready", f"It {reason}.", "warning") for reason in reasons)


def _lease(claim: Claim, now: datetime) -> Spans:
    role = spans.CLAIM_STATES[claim.state][1]
    if claim.state == "lapsed" and claim.expires_at:
        return ((f"lapsed {age(claim.expires_at, now)} ago", role),)
    if claim.expires_at is None or claim.last_seen is None:
        return ((f"for {age(claim.since, now)}", "muted"),)
    if claim.state == "waiting":
        return ((f"waiting for {age(claim.last_seen, now)}", role),)
    return ((f"working · seen {age(claim.last_seen, now)} ago · {age(now, claim.expires_at)} left", "muted"),)


def _imported(name: str, value: object) -> Line:
    text = value if isinstance(value, str) else one_line(json.dumps(value, ensure_ascii=False), 2000)
    if "\n" in text:
        return Line(((one_line(name, 60), "muted"),), prose=text)
    return Line(((f"{one_line(name, 60)}: ", "muted"), (text, "plain")))


def _attempts(points: Iterable[Checkpoint], now: datetime) -> Iterator[Section]:
    for one in points:
        yield Section("attempt", "Tried before", [prose(one.tried)], byline(one.author, one.created_at, now))


def _questions(questions: Iterable[records.Question], now: datetime) -> Section:
    return Section(
        "questions", "Questions", (x for one in questions for x in knowledge.question_lines(one, now))
    )


def _reading(task: Task, documents: Iterable[Document], now: datetime) -> Section:
    lines = (knowledge.document_line(one, now, inherited=task.id not in one.tasks) for one in documents)
    return Section("documents", "Read first", lines)


def _evidence(work: Review | TaskDetail, now: datetime) -> Iterator[Section]:
    task = work.record
    met = f"{sum(one.met for one in task.acceptance)} of {len(task.acceptance)}"
    yield Section("acceptance", "Acceptance", tasks.criterion_lines(task), (met, "muted"))
    latest, earlier = tasks.recent_runs(work.checks, work.verifications, now)
    heading = "Last run of each check" if len(latest) > 1 else "Last check"
    yield Section("verification", heading, (line for run in latest for line in run))
    yield Section("failures", "Failed before", (line for run in earlier for line in run))


def _decided(decisions: Iterable[Decision], now: datetime) -> Iterator[Line]:
    return (knowledge.decision_line(one, now)._replace(label=("Decided", "muted")) for one in decisions)


def _git(work: Review, changed: Changes | None, most_files: int) -> Iterator[Line | None]:
    yield tasks.place("Branch", work.branch, work.commit, work.worktree)
    if changed is None:
        yield said("Asking git…", "muted")
        return
    yield from (said(remark, "warning") for remark in changed.remarks)
    yield from (_commit(commit)._replace(label=("Commit", "muted")) for commit in changed.commits)
    for one in changed.files[:most_files]:
        counts: Spans = ((f"  +{one.added}", "success"), (f" -{one.removed}", "error"))
        size: Spans = (("  binary", "muted"),) if one.added is None else counts
        was: Spans = ((f"{one.renamed_from} → ", "muted"),) if one.renamed_from else ()
        yield Line((*was, (one.path, "plain"), *size), ("Changed", "muted"))
    yield _more(len(changed.files) - most_files, fitting.everything(work.record.id, "review"))
    left = work.handover if work.handover and work.handover.worktree == work.worktree else None
    yield tasks.uncommitted(
        changed.uncommitted or (left.dirty_files if left else ()),
        is_unknown=bool(left and left.dirty_unknown),
    )


def _decision(
    one: Decision, chain: Sequence[Decision], on_tasks: list[Line | None], now: datetime
) -> Iterator[Section]:
    yield _staleness(one)
    yield Section("why", "Why", [prose(one.why)])
    rejected = (
        Line(((other.option, "plain"), (other.why and f": {other.why}", "muted")), mark=("✗", "error"))
        for other in one.rejected
    )
    yield Section("rejected", "Rejected", rejected)
    yield Section("withdrawn", "Withdrawn", [prose(one.reason)])
    later = fact("Superseded by", ", ".join(one.superseded_by))
    yield _untitled("about", *on_tasks, fact("Supersedes", one.supersedes), later, _paths(one), _when(one))
    links = (
        Line(
            (
                (one_line(link.choice), "strong" if link.id == one.id else "plain"),
                (f"  {link.status} · {byline(link.author, link.created_at, now)[0]}", "muted"),
            ),
            id=link.id,
            mark=("●", "success") if link.status == "standing" else ("○", "muted"),
        )
        for link in chain
    )
    yield Section("chain", "Chain", links if len(chain) > 1 else (), ("oldest first", "muted"))


def _related(shown: Detail) -> Section:
    lines = (Line(((one.title, "plain"),), id=one.id, mark=("·", "muted")) for one in shown.related)
    return Section("related", "Related", lines)


def _rule(one: Knowledge, text: str) -> tuple[Section, ...]:
    return _staleness(one), _untitled("text", prose(text)), _untitled("about", _paths(one), _when(one))


def _when(one: Knowledge) -> Line | None:
    return fact("When", getattr(one, "when", ""))


def _finding(one: Finding) -> Section:
    heading = knowledge.finding_heading(one)
    if not one.other:
        return _untitled("finding", said(f"{heading}.", "warning"))
    warned: Span = ("(the agent was warned)" * one.warned, "muted")
    return Section("finding", heading, knowledge.finding_lines(one), warned)


def _staleness(one: Knowledge) -> Section:
    lead: Span = (f"{knowledge.MAY_BE_STALE}: ", spans.tone("stale"))
    notice = Line((lead, ("these commits changed its files. Confirm it, or edit it.", "plain")))
    return Section("stale", "", (notice, *map(_commit, one.stale_commits)) if one.stale else ())


def _proposal(one: records.Proposal) -> Iterator[Section]:
    from waypost.util import diffs

    old, new = one.before.splitlines(), one.after.splitlines()
    compared = diffs.marked(old, new) if len(old) <= _WHOLE_PROPOSAL else diffs.hunks(one.before, one.after)
    roles = ((line, spans.DIFF_ROLES.get(line[0], "plain")) for line in compared)
    yield _untitled("diff", *(Line(((x[1:], role),), mark=(x[0], role), lead=x[0]) for x, role in roles))
    yield Section("why", "Why", [prose(one.why)])
    yield Section("rejected", "Turned down", [prose(one.reason)])
    yield _untitled("about", fact("Changes", one.target))


def _sides(one: Conflict, now: datetime) -> Iterator[Section]:
    # Where every side is in force, saying so of each tells nothing.
    has_winner = not all(side.in_force for side in one.sides)
    for side in one.sides:
        who, _ = byline(joined(side.author, side.machine, by=" on "), side.at, now)
        aside = joined(who, "in force" * (side.in_force and has_winner))
        yield Section("side", f"Side {side.number}", [prose(side.text)], (aside, "muted"))


def _signed(kind: str, one: records.Stored, now: datetime, *last: Span) -> Spans:
    return dotted((kind, "accent"), *_states(one), byline(one.author, one.created_at, now), *last)


def _states(one: records.Stored) -> Spans:
    status = getattr(one, "status", "")
    is_unreviewed = isinstance(one, Knowledge) and not one.reviewed
    return toned(status, status in ("withdrawn", "retired", "superseded")), toned("unreviewed", is_unreviewed)


def _heading(point: Checkpoint) -> str:
    return _CHECKPOINTS.get(point.type, "Checkpoint")


def _commit(commit: records.Commit) -> Line:
    return Line(((f"{commit.id[:8]} ", "muted"), (one_line(commit.subject, 200), "plain")))


def _paths(one: Task | Knowledge) -> Line | None:
    return fact("Paths", ", ".join(one.paths))


def _more(count: int, hint: Hint | None = None) -> Line | None:
    return Line(((f"And {count:,} more.", "muted"),), hint=hint) if count > 0 else None


def _left_out(counts: Mapping[str, int], rest: Hint) -> Section:
    named = ", ".join(
        f"{count:,} more {_LISTS.get(name, f'of its {name}')}" for name, count in counts.items()
    )
    return _untitled("left out", Line(((f"And {named}.", "muted"),), hint=rest) if counts else None)


def _untitled(name: str, *lines: Line | None) -> Section:
    return Section(name, "", lines)
