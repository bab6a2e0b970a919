"""Which steps wait on which."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from waypost.plans import values
from waypost.plans.markdown import unbold
from waypost.plans.outline import BadPlan, Said
from waypost.plans.parts import Part
from waypost.plans.variables import as_written, has_placeholder
from waypost.plans.vocabulary import key, numbering

_WORD = r"(?:(?:steps?|tasks?|phases?|stages?|parts?|milestones?)[\s-]*|t)?#?"
_NUMBER = rf"{_WORD}(\d{{1,9}}(?:\.\d{{1,9}})*[a-z]?)"
_NUMBERS = re.compile(rf"{_NUMBER}(?:\s\([^()]*\)|\s*(?:[-–—]|\.\.|to|through)\s*{_NUMBER})?", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;](?:\s*and\s)?|\s(?:and|&|\+)\s")
_PIECE = re.compile(r'"[^"]*"|“[^“”]*”|\s\([^()]*\)')
_HIDE = str.maketrans(",; ", "\udb05\udb06\udb07")  # lone surrogates, which no valid text holds
_SHOW = {hidden: shown for shown, hidden in _HIDE.items()}
_YES = ("yes", "true", "parallel", "in parallel")
_PREVIOUS = ("previous", "previousstep", "thepreviousstep")
_ALL = ("all", "allprevious", "allprevioussteps", "allabove", "alloftheabove", "everything")
_NO = ("no", "false")


class Order:
    """Steps are known by their place, from 0. `find_task` gives the id of a task outside the plan."""

    def __init__(self, epic: Part, find_task: Callable[[str], str | None]) -> None:
        self._epic = epic
        self._steps = epic.steps
        self._places = {step: place for place, step in enumerate(self._steps)}
        self._find_task = find_task
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._titles: dict[str, list[int]] = defaultdict(list)
        self._groups: dict[str, list[int]] = defaultdict(list)
        self._index()
        # For each step, the steps that it waits on, each with the line that says so (0 if none does).
        self.after: list[dict[int, int]] = [{} for _ in self._steps]
        self.waits_on: list[list[str]] = [[] for _ in self._steps]

    def require_known(self, part: Part, said: Said) -> None:
        """Refuse a value of After, Blocks or Parallel that names nothing."""
        if values.word(said.text) not in (*_YES, *_NO):
            self._named(said, self._places[(part.steps or [part])[0]])

    def settle(self) -> None:
        steps, leaders = self._steps, self._leaders()
        is_free = any(values.word(said.text) in _YES for said in self._epic["parallel"])
        # A group's After is that of its first step.
        inherited = {one.steps[0]: one["after"] for one in self._epic.below() if one.parts and one["after"]}
        for place, step in enumerate(steps):
            after = step["after"] or inherited.get(step, [])
            if stated := [said for said in after if values.word(said.text) not in _YES]:
                found = {one: said.line for said in stated for one in self._named(said, place)}
                self.after[place] = {one: line for one, line in found.items() if isinstance(one, int)}
                self.waits_on[place] = [one for one in found if isinstance(one, str)]
            elif leaders[place] != place:
                self.after[place] = dict(self.after[leaders[place]])
                self.waits_on[place] = list(self.waits_on[leaders[place]])
            elif place and not is_free:
                before = [one for one in range(place) if leaders[one] == leaders[place - 1]]
                # A finished step holds nothing back, so what it waited on is passed along.
                passed = (other for one in before if steps[one].ticked for other in self.after[one])
                unfinished = (one for one in passed if one < place and not steps[one].ticked)
                self.after[place] = dict.fromkeys((*before, *unfinished), 0)
        for place, step in enumerate(steps):
            for said in step["also after"]:
                named = self._named(said, place)
                self.after[place] |= {one: said.line for one in named if isinstance(one, int) and one < place}
            for said in step["blocks"]:
                for other in self._steps_named(said, place):
                    self.after[other].setdefault(place, said.line)
        self._refuse_loops()

    def _index(self) -> None:
        is_numbered = any(step.number for step in self._steps)
        for place, step in enumerate(self._steps):
            self._titles[key(step.title.text)].append(place)
            number = _plain(step.number.removeprefix("task-")) if is_numbered else str(place + 1)
            for other in (self._steps[one] for one in self._numbers[number] if number):
                is_twin = other.section == step.section or key(other.title.text) == key(step.title.text)
                if is_twin and not step.is_listed:
                    raise BadPlan(
                        step.title.line,
                        f"Step {number} is already on line {other.title.line}. Give each its own number.",
                    )
            self._numbers[number].append(place)
        for group in (part for part in self._epic.below() if part.parts):
            number = group.number.replace(".", "dot")
            names = [group.word + number, key(group.title.text)]
            names += [] if group.word else [word + number for word in ("step", "task", "phase")]
            is_taken = not group.word and self._numbers.get(_plain(group.number))
            for name in () if is_taken else (name for name in names if name and name not in self._titles):
                self._groups[name] += [self._places[step] for step in group.steps]

    def _leaders(self) -> list[int]:
        """For each step, the first of those that it runs beside."""
        pairs, marked = [], set()
        for place, step in enumerate(self._steps):
            for said in (*step["parallel"], *(s for s in step["after"] if values.word(s.text) in _YES)):
                if values.word(said.text) in _YES:
                    marked.add(place)
                elif values.word(said.text) not in _NO:
                    pairs += [(place, other) for other in self._steps_named(said, place)]
        # Several marked steps in a row run beside one another; one alone, beside the step before it.
        pairs += [(one, one - 1) for one in marked if one and (one - 1 in marked or one + 1 not in marked)]
        # Tasks marked [P] run beside their marked neighbours under the same heading.
        pairs += [
            (place, place + 1)
            for place, (one, other) in enumerate(pairwise(self._steps))
            if one["beside"] and other["beside"] and one.section == other.section
        ]
        leaders = list(range(len(self._steps)))
        for pair in pairs:
            first, second = sorted(leaders[place] for place in pair)
            if first != second:
                leaders = [first if leader == second else leader for leader in leaders]
        return leaders

    def _steps_named(self, said: Said, place: int) -> Iterator[int]:
        for found in self._named(said, place):
            if isinstance(found, str):
                raise BadPlan(said.line, f"{found} is not a step of this plan. Only After can name a task.")
            yield found

    def _named(self, said: Said, place: int) -> Sequence[int | str]:
        if values.is_nothing(said.text) or (not place and key(said.text) in (*_PREVIOUS, *_ALL)):
            return []
        text = unbold(said.text).removeprefix("with ").strip("[]")
        # A title can hold commas and "and", so the whole is tried before its pieces.
        if whole := self._one(text, said.line, place):
            return whole
        hidden = _PIECE.sub(lambda piece: piece[0].translate(_HIDE), text)
        if all(one.removeprefix("#").isdecimal() for one in hidden.split()):
            hidden = ",".join(hidden.split())
        found: list[int | str] = []
        for piece in _SEPARATOR.split(hidden):
            piece = piece.translate(_SHOW).strip()
            if piece and not (named := self._one(piece, said.line, place)):
                raise BadPlan(
                    said.line,
                    f"{as_written(piece)[:80]!r} is no step of this plan, and no task. "
                    "Give a step's number or whole title, a task's id, or none.",
                )
            found += named if piece else []
        return found

    def _one(self, text: str, line: int, place: int) -> Sequence[int | str]:
        bare = text.strip(" `\"'“”*_").removesuffix(".").strip("`\"'“”*_")
        if members := self._groups.get(key(bare.replace(".", "dot"))):
            return members
        if found := _NUMBERS.fullmatch(bare):
            if not found[2]:
                return self._only(self._numbers.get(_plain(found[1]), []), bare, line)
            first, last = (self._one(number, line, place) for number in found.groups())
            return range(int(first[0]), int(last[-1]) + 1) if first and last else []
        if not bare.strip("0123456789 ,#;&"):
            return []
        if bare.lower() in self._numbers:
            return self._only(self._numbers[bare.lower()], bare, line)
        name = numbering(bare)
        if name.number and not name.title:
            return self._only(self._numbers.get(name.number, []), bare, line)
        titled = self._titles.get(key(bare)) or [
            one for one in self._titles.get(key(name.title), []) if one in self._numbers[_plain(name.number)]
        ]
        if titled:
            return self._only(titled, bare, line)
        if key(bare) in _PREVIOUS:
            return range(place)[-1:]
        if key(bare) in _ALL:
            return range(place)
        task = self._find_task(bare)
        if not task and has_placeholder(bare) and " " not in bare and "," not in bare:
            raise BadPlan(line, f"The value of {bare} is not a task's id, which is all that it can be here.")
        return [task] if task else []

    def _only(self, places: Sequence[int], text: str, line: int) -> Sequence[int]:
        if len(places) > 1:
            where = " and ".join(str(self._steps[place].title.line) for place in places[:2])
            shown = repr(as_written(text)[:80])
            raise BadPlan(line, f"{shown} fits the steps on lines {where}. Make one of them differ.")
        return places

    def _refuse_loops(self) -> None:
        try:
            TopologicalSorter(dict(enumerate(self.after))).prepare()
        except CycleError as error:
            loop = error.args[1][::-1]
            lines = [self.after[step][blocker] for step, blocker in pairwise(loop)]
            names = [self._steps[place].number or str(place + 1) for place in loop]
            shown = names if len(names) < 10 else [*names[:4], "...", *names[-4:]]
            implied = "" if all(lines) else " A step with no After follows the one before it."
            raise BadPlan(
                min(line for line in lines if line),
                f"These steps wait in a loop: {' after '.join(shown)}.{implied} Change an After.",
            ) from None


def require_yes_or_no(said: Said) -> None:
    if values.word(said.text) not in (*_YES, *_NO):
        raise BadPlan(said.line, "For the whole plan, Parallel is yes or no. Name steps inside a step.")


def _plain(number: str) -> str:
    return ".".join(one.lstrip("0") or one[:1] for one in number.lower().removeprefix("t").split("."))
