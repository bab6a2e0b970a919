"""What `gh issue list --json` prints, as an array or as lines, with whichever fields were asked for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from waypost.db.call import Call
from waypost.db.merge import STATE
from waypost.db.tables import TaskRow
from waypost.exchange.readers import Incoming, Progress, Topic, head
from waypost.exchange.trackers import issue, json_file
from waypost.exchange.trackers.issue import Issue, Note
from waypost.exchange.trackers.json_file import listed, names, refusal, take_text
from waypost.exchange.trackers.snapshots import Snapshots

NAME = "github"

_ASK = "Ask gh for at least `--json number,title,state,url`."
_PULL_REQUEST = Topic("pull_request", "Pull requests were left out", skipped=True)
_NO_STATE = Topic("no_state", "New issues with no `state` field came in open")
_REPEATED = Topic("repeated_id", "Issues that the file has more than once took their newest version")
_URL = re.compile(r"https?://[^/\s]+/(?:repos/)?([^/\s]+/[^/\s]+)/(issues|pull)/(\d{1,12})")
_EVIDENCE = re.compile(r'"number"\s*:\s*"?\d|"url"\s*:\s*"[^"]*/issues/\d|"id"\s*:\s*"I_')
_ISSUE_KEY = re.compile(r'"(?:title|state|body)"\s*:')
_BEADS_KEY = re.compile(r'"(?:issue_type|_type)"\s*:')
_PULL_KEYS = ("pull_request", "headRefName", "baseRefName", "isDraft", "mergedAt", "mergeable")
_HEADING = re.compile(r"(#{1,6})\s+(.*)|\*\*([^*]+)\*\*:?")
_PRIORITY_LABEL = re.compile(
    r"\W*(?:(p[0-4])\b.*|prio(?:rity)?[\W_]*([^\W_]+).*|(\w+)\W+priority|(critical|urgent|high|low))"
)
_TITLE_TAG = re.compile(r"\W*(P[0-4]|CRITICAL|URGENT|HIGH|LOW)[\]):]")
_RELATION = re.compile(r"[-*\s]*(?:\[[ x]\] )?([a-z -]{0,20}?)[*:\s]*((?:#\d{1,12}\b(?:[,\s]|and)*)+)", re.I)
# What the words before "#3", or the heading above a list of such numbers, make of those issues.
_RELATIONS = {
    **dict.fromkeys(("dependson", "dependencies", "blockedby", "requires"), "blockers"),
    **dict.fromkeys(("parent", "parentissue", "partof", "epic", "parentepic"), "parent"),
    **dict.fromkeys(("subissues", "subtasks"), "children"),
    "blocks": "blocks",
}
# The fields of a task, by the field of gh's that they come from.
_FILLS = {
    "title": ("title",),
    "body": ("description", "acceptance", "met"),
    "labels": ("labels", "priority", "type"),
    "assignees": ("assignee",),
    "author": ("author",),
    "createdAt": ("created_at",),
    "state": (STATE,),
}
# GitHub's REST API, as `gh api` prints it, spells these otherwise.
_REST_KEYS = {
    "html_url": "url",
    "node_id": "id",
    "user": "author",
    "state_reason": "stateReason",
    "created_at": "createdAt",
    "updated_at": "updatedAt",
    "closed_at": "closedAt",
    "type": "issueType",
}


def locate(path: Path) -> Path | None:
    text = head(path).lstrip()
    if not re.match(r"[\[\s]*\{", text) or _BEADS_KEY.search(text):
        return None
    first = _first_object(text)
    return path if _EVIDENCE.search(first) and _ISSUE_KEY.search(first) else None


def _first_object(text: str) -> str:
    """The first object's own keys and values, without what is nested. The file may be cut or damaged."""
    kept, depth = [], 0
    for token in re.finditer(r'"(?:[^"\\]++|\\.)*+"|[{}]|[^"{}]+', text):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 1:
            kept.append(token[0])
        elif kept and not depth:
            break
    return "".join(kept)


def read(path: Path, progress: Progress) -> Incoming:
    incoming = Incoming()
    repositories: dict[str, dict[str, Issue]] = defaultdict(dict)
    children: dict[tuple[str, str], str] = {}
    for place, written in enumerate(_items(json_file.values(path)), 1):
        fields = dict(written) if isinstance(written, dict) else {}
        if "html_url" in fields:
            fields = {k: v for k, v in fields.items() if not k.endswith("_url") and k not in _REST_KEYS}
            fields |= {ours: written[theirs] for theirs, ours in _REST_KEYS.items() if theirs in written}
        url = _URL.match(str(fields.get("url")))
        number = take_text(fields, "number").strip() or (url[3] if url else "")
        if not number.isdecimal():
            raise refusal(path, f'item {place} has no "number" or "url" to know it by. {_ASK}')
        if _is_pull_request(fields):
            incoming.remark(_PULL_REQUEST, f"#{number}")
            continue
        repository = _repository(fields)
        stated = _relations(str(fields.get("body")))
        for child in stated["children"] + _references(fields.pop("subIssues", None), repository):
            children[repository, child] = f"gh-{number}"
        one, issues = _issue(path, number, fields, repository, stated), repositories[repository]
        if earlier := issues.get(one.id):
            if not repository and one.title != earlier.title and one.updated_at == earlier.updated_at:
                raise refusal(path, f"two different issues have the number {number}. {_ASK}")
            incoming.remark(_REPEATED, one.id)
        issues[one.id] = earlier if earlier and earlier.updated_at > one.updated_at else one
        if STATE in one.unsaid:
            incoming.remark(_NO_STATE, f"#{number}")
    for (repository, child), parent in children.items():
        if found := repositories[repository].get(child):
            found.parent, found.unsaid = parent, tuple(set(found.unsaid) - {"parent"})

    def finish(call: Call) -> None:
        for repository, issues in repositories.items():
            scope = _scope(call, path, repository, [*issues.values()])
            Snapshots(call, incoming, NAME, scope).add_issues([*issues.values()])

    incoming.finish = finish
    return incoming


def _items(values: list[Any]) -> Iterator[Any]:
    for value in values:
        yield from _items(value) if isinstance(value, list) else [value]


def _is_pull_request(fields: dict[str, Any]) -> bool:
    url = _URL.match(str(fields.get("url")))
    if (url and url[2] == "pull") or fields.get("state") == "MERGED":
        return True
    return str(fields.get("id")).startswith("PR_") or any(key in fields for key in _PULL_KEYS)


def _repository(fields: dict[str, Any]) -> str:
    url = _URL.match(str(fields.get("url")))
    named = fields.get("repository")  # as `gh search issues` gives it
    named = named.get("nameWithOwner") if isinstance(named, dict) else named
    return (url[1] if url else named if isinstance(named, str) else "").lower()


def _issue(
    path: Path, number: str, fields: dict[str, Any], repository: str, stated: dict[str, list[str]]
) -> Issue:
    if "closed" in fields:
        fields.setdefault("state", "closed" if fields.pop("closed") is True else "open")
    if issue.take_time(dict(fields), "closedAt"):
        fields.setdefault("state", "closed")
    unsaid = [name for key, filled in _FILLS.items() if key not in fields for name in filled]
    if fields.get("issueType") and "type" in unsaid:
        unsaid.remove("type")
    body, labels = take_text(fields, "body").replace("\r\n", "\n"), names(fields.pop("labels", None))
    priorities = {issue.priority_of(_priority_word(label)) for label in labels}
    if priorities <= {None} and (tag := _TITLE_TAG.match(str(fields.get("title")))):
        priorities = {issue.priority_of(tag[1])}
        unsaid = [name for name in unsaid if name != "priority"]
    kinds = [*names(fields.pop("issueType", None)), *(re.split("[:/]", label)[-1] for label in labels)]
    status, reason = issue.status_of(take_text(fields, "state"))[0], take_text(fields, "stateReason")
    parents = _references(fields.get("parent"), repository) or stated["parent"]
    if not parents and "parent" not in fields:
        unsaid.append("parent")
    fields.pop("parent", None)
    blockers = _references(fields.pop("blockedBy", None), repository)
    if isinstance(milestone := fields.get("milestone"), dict):
        fields["milestone"] = milestone.get("title")
    return Issue(
        id=f"gh-{number}",
        file=path,
        title=take_text(fields, "title").strip() or f"Issue #{number}",
        status=status,
        reason=issue.status_of(reason)[1].lower().replace("_", " ") if status == "closed" else "",
        description=body,
        type=issue.type_of(kinds),
        priority=min((one for one in priorities if one is not None), default=None),
        labels=labels,
        criteria=issue.checklist("\n".join(_criteria_lines(body)))[0],
        parent=parents[0] if parents else "",
        blockers=blockers + stated["blockers"],
        blocks=_references(fields.pop("blocking", None), repository) + stated["blocks"],
        notes=[*map(_comment, fields.pop("comments"))] if isinstance(fields.get("comments"), list) else [],
        assignees=names(fields.pop("assignees", None)),
        author=", ".join(names(fields.pop("author", None))),
        created_at=issue.take_time(fields, "createdAt"),
        updated_at=issue.take_time(fields, "updatedAt"),
        closed_at=issue.take_time(fields, "closedAt"),
        extra=fields,
        unsaid=(*unsaid, "extra"),
    )


def _priority_word(label: str) -> str:
    found = _PRIORITY_LABEL.fullmatch(label.lower())
    return "".join(found.groups("")) if found else ""


def _comment(written: Any) -> Note:
    fields = dict(written) if isinstance(written, dict) else {"body": written}
    author, at = ", ".join(names(fields.get("author"))), issue.take_time(fields, "createdAt")
    return Note(f"{author} {at}", take_text(fields, "body"), author, at)


def _references(value: Any, repository: str) -> list[str]:
    found = []
    for one in listed(value):
        fields = one if isinstance(one, dict) else {"number": one}
        other = _repository(fields)
        scope = f"/{issue.slug(other)}-" if repository and other not in ("", repository) else ""
        if str(fields.get("number")).isdecimal():
            found.append(f"{scope}gh-{fields['number']}")
    return found


def _relations(body: str) -> dict[str, list[str]]:
    """The issues named by lines that start like "Depends on #3", or like "#3" under such a heading."""
    found: dict[str, list[str]] = defaultdict(list)
    above = ""
    for line in (line.strip() for line, is_code in issue.fenced(body) if not is_code):
        if heading := _HEADING.fullmatch(line):
            above = heading[2] or heading[3] or ""
        elif (stated := _RELATION.match(line[:1000])) and (
            kind := _RELATIONS.get(issue.folded(stated[1] or above))
        ):
            found[kind] += [f"gh-{number}" for number in re.findall(r"\d+", stated[2])]
    return found


def _criteria_lines(body: str) -> Iterator[str]:
    """The lines under a heading that names acceptance criteria."""
    level = 0
    for line, is_code in issue.fenced(body):
        if not is_code and (heading := _HEADING.fullmatch(line.strip())):
            depth, words = len(heading[1] or "#######"), issue.folded(heading[2] or heading[3])
            if words.startswith(("acceptance", "definitionofdone", "successcriteri", "donewhen")):
                level = depth
            elif depth <= level:
                level = 0
        if level:
            yield line


def _scope(call: Call, path: Path, repository: str, issues: Sequence[Issue]) -> str:
    """The repository's name, unless these issues came in before under another, for want of a `url`."""
    earlier: dict[str, dict[str, TaskRow]] = defaultdict(dict)
    for row in call.store.rows(TaskRow.select().where(TaskRow.id.contains("gh-"))):
        if found := re.fullmatch(r"(?:(.+)-)?(gh-\d+)", row.id):
            if repository and _repository(row.extra) == repository:
                return found[1] or ""
            earlier[found[1] or ""][found[2]] = row
    for scope, rows in sorted(earlier.items()):
        if repository and (scope or any(_repository(row.extra) for row in rows.values())):
            continue
        if any(_is_same(one, rows[one.id]) for one in issues if one.id in rows):
            return scope
    shared = [(one, earlier[""][one.id]) for one in issues if not repository and one.id in earlier[""]]
    # One issue with another title may have been renamed; several were not.
    retitled = [one for one, _ in shared if "title" not in one.unsaid]
    if len(retitled) > 1 or any(one.extra.get("id") and row.extra.get("id") for one, row in shared):
        raise refusal(
            path, f"other issues with these numbers are here already, from another repository. {_ASK}"
        )
    return issue.slug(repository)


def _is_same(one: Issue, row: TaskRow) -> bool:
    if one.extra.get("id") and row.extra.get("id"):
        return bool(one.extra["id"] == row.extra["id"])
    is_untitled = row.title == f"Issue #{one.id.removeprefix('gh-')}"
    return is_untitled or " ".join(one.title.split()) == row.title or one.created_at == row.created_at
