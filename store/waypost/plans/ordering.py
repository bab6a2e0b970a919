"""Which steps wait on which."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from waypost import limits
from waypost.plans.markdown import unbold
from waypost.plans.outline import BadPlan, Said
from waypost.plans.parts import Part
from waypost.plans.variables import as_written, has_placeholder
from waypost.plans.vocabulary import is_nothing, key, numbering

_NUMBER = r"(?:(step|task|phase|stage|part|milestone)s?[\s-]*|t)?#?(\d{1,9}(?:\.\d{1,9})*[a-z]?)"
_NUMBERS = re.compile(rf"{_NUMBER}(?:\s\([^()]*\)|\s*(?:[-–—]|\.\.|to|through)\s*{_NUMBER})?", re.IGNORECASE)
# What stands between commas or "and", with any in quotes or brackets.
_AND = r"\s(?:and|&|\+)\s|(?<=\d) (?=#?\d)"
_PIECE = re.compile(rf'(?:^|[,;](?:\s*and\s)?|{_AND})((?:"[^"]*"|“[^“”]*”|\([^()]*\)|(?!{_AND})[^,;])*)')
_YES = ("yes", "true", "parallel", "inparallel")
_NO = ("no", "false")
_ALL = ("all", "allprevious", "allprevioussteps", "allabove", "alloftheabove", "everything")

# What something waits on, each with the line that says so (0 if none does): a step's place, or a task's id.
Waits = dict[int | str, int]


class Order:
    """Steps are known by their place, from 0. `find_task` gives the id of a task outside the plan."""

    def __init__(self, epic: Part, find_task: Callable[[str], str | None]) -> None:
        self._steps = epic.steps
        self._places = {step: place for place, step in enumerate(self._steps)}
        self._find_task = find_task
        self._after: dict[int, Waits] = {}
        self._blocked: dict[int, Waits] = defaultdict(dict)
        self._marked: set[int] = set()  # as parallel, with no step named
        self._pairs: list[tuple[int, int]] = []  # that run beside one another
        self._is_free = False
        self._titles: dict[str, list[Part]] = defaultdict(list)
        self._numbers: dict[str, list[Part]] = defaultdict(list)
        is_numbered = any(step.number for step in self._steps)
        for part in epic.below():
            number = _plain(part.number if is_numbered or part.parts else str(self._places[part] + 1))
            twins = [one for one in self._numbers[number] if one.section == part.section and not one.parts]
            if number and twins and not (part.parts or part.is_listed):
                cause = f"Step {number} is already on line {twins[0].title.line}. Give each its own number."
                raise BadPlan(part.title.line, cause)
            self._numbers[number].append(part)
            self._titles[key(part.title.text)].append(part)

    def set_free(self, said: Said) -> None:
        """Take the whole plan's Parallel."""
        if key(said.text) not in (*_YES, *_NO):
            raise BadPlan(said.line, "For the whole plan, Parallel is yes or no. Name steps inside a step.")
        self._is_free |= key(said.text) in _YES

    def add(self, part: Part, name: str, said: Said) -> None:
        """Take a value of After, Blocks or Parallel. A group's After is that of its first step."""
        place, answer = self._places[part.steps[0]], key(said.text)
        if part.parts and name != "after":
            raise BadPlan(said.line, "A group of steps takes only After.")
        if answer in _YES and name != "blocks":
            self._marked.add(place)
            return
        named = dict.fromkeys([] if answer in _NO else self._named(said, place), said.line)
        places = [one for one in named if isinstance(one, int)]
        if name == "after" and part.word == "t" and part.is_listed and said.line == part.title.line:
            # A task of spec-kit keeps its turn in its phase, whatever else its title names.
            self._blocked[place] |= {one: said.line for one in places if one < place}
        elif name == "after":
            self._after.setdefault(place, {}).update(named)
        elif len(places) < len(named):
            raise BadPlan(said.line, "Only After can name a task that is not a step of this plan.")
        elif name == "parallel":
            self._pairs += [(place, other) for other in places]
        else:
            for other in places:
                self._blocked[other][place] = said.line

    def settled(self) -> list[Waits]:
        """What each step waits on."""
        steps, leaders = self._steps, self._leaders()
        waits: list[Waits] = []
        for place, leader in enumerate(leaders):
            if place in self._after or leader != place:
                waits.append(self._after[place] if place in self._after else waits[leader])
                continue
            before = [one for one in range(place) if leaders[one] == leaders[place - 1] and not self._is_free]
            # A finished step holds nothing back, so what it waited on is passed along.
            passed = (other for one in before if steps[one].ticked for other in waits[one])
            unfinished = (
                one for one in passed if isinstance(one, int) and one < place and not steps[one].ticked
            )
            waits.append(dict.fromkeys((*before, *unfinished), 0))
        waits = [self._blocked[place] | own for place, own in enumerate(waits)]
        self._require_sound(waits)
        return waits

    def _leaders(self) -> list[int]:
        """For each step, the first of those that it runs beside."""
        marked = self._marked
        # Several marked steps in a row run beside one another; one alone, beside the step before it.
        pairs = [(one, one - 1) for one in marked if one and (one - 1 in marked or one + 1 not in marked)]
        # Tasks marked [P] run beside their marked neighbours under the same heading.
        for place, (one, other) in enumerate(pairwise(self._steps)):
            pairs += [(place, place + 1)] * (
                one.is_beside and other.is_beside and one.section == other.section
            )
        leaders = list(range(len(self._steps)))
        for pair in (*self._pairs, *pairs):
            first, second = sorted(leaders[place] for place in pair)
            if first != second:
                leaders = [first if leader == second else leader for leader in leaders]
        return leaders

    def _named(self, said: Said, place: int) -> Sequence[int | str]:
        if is_nothing(said.text) or key(said.text) in _ALL:
            return range(place * (key(said.text) in _ALL))
        if key(said.text) in ("previous", "previousstep", "thepreviousstep"):
            return range(place)[-1:]
        text, found = unbold(said.text).removeprefix("with ").strip("[]"), list[int | str]()
        # A title can hold commas and "and", so the whole is tried before its pieces.
        for piece in [text] if self._one(text, said.line) else filter(str.strip, _PIECE.findall(text)):
            if not (named := self._one(piece, said.line)):
                cause = f"{as_written(piece.strip())[:80]!r} is no step of this plan, and no task."
                raise BadPlan(
                    said.line, f"{cause} Give a step's number or whole title, a task's id, or none."
                )
            found += named
        return found

    def _one(self, text: str, line: int) -> Sequence[int | str]:
        bare = text.strip(" `\"'“”*_.")
        if (found := _NUMBERS.fullmatch(bare)) and found[4]:
            first, last = (self._one((found[1] or "") + one, line) for one in (found[2], found[4]))
            return range(int(first[0]), int(last[-1]) + 1) if first and last else []
        word, number, title = ((found[1] or "").lower(), found[2], "") if found else numbering(bare)
        parts = self._numbers.get(_plain(number or bare), []) if bare else []
        parts = [one for one in parts if not (number and title) or key(title) == key(one.title.text)]
        titled = self._titles.get(key(bare), []) if key(bare).strip("0123456789") else []
        parts = [one for one in parts if word and one.word == word] or parts or titled
        if (parts := [one for one in parts if not one.parts] or parts)[1:]:
            where = f"the steps on lines {parts[0].title.line} and {parts[1].title.line}"
            raise BadPlan(line, f"{as_written(bare)[:80]!r} fits {where}. Make one of them differ.")
        if parts or found:
            return [self._places[step] for part in parts for step in part.steps]
        if not (task := self._find_task(bare)) and has_placeholder(bare) and not set(bare) & set(" ,"):
            raise BadPlan(line, f"The value of {bare} is not a task's id, which is all that it can be here.")
        return [task] if task else []

    def _require_sound(self, waits: Sequence[Waits]) -> None:
        try:
            TopologicalSorter[int | str](dict(enumerate(waits))).prepare()
        except CycleError as error:
            loop = error.args[1][::-1]
            lines = [waits[step][blocker] for step, blocker in pairwise(loop)]
            names = [self._steps[place].number or str(place + 1) for place in loop]
            shown = " after ".join(names if len(names) < 10 else [*names[:4], "...", *names[-4:]])
            implied = "" if all(lines) else " A step with no After follows the one before it."
            cause = f"These steps wait in a loop: {shown}.{implied} Change an After."
            raise BadPlan(min(filter(None, lines)), cause) from None
        if (count := sum(map(len, waits))) > limits.WAITS:
            _, busiest = max(
                (len(own), step.title.line) for own, step in zip(waits, self._steps, strict=True)
            )
            cause = f"A plan takes at most {limits.WAITS:,} dependencies, not {count:,}."
            raise BadPlan(busiest, f"{cause} Let steps like this one wait on fewer.")


def _plain(number: str) -> str:
    digits = number.lower().removeprefix("task-").removeprefix("t")
    return ".".join(one.lstrip("0") or one[:1] for one in digits.split("."))
