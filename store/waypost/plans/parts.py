"""A plan as its file gives it: a tree of parts, each with its own blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from waypost.plans.markdown import Node
from waypost.plans.outline import Said


@dataclass
class Passage:
    """Some blocks of a part, and the field that they give. A field that `is_text` stays in the text too."""

    nodes: list[Node]
    field: str = ""
    values: Sequence[Said] = ()
    word: str = ""  # its label, as written
    is_text: bool = True


@dataclass(eq=False)
class Part:
    """The plan itself, a step, or a group of steps."""

    title: Said
    number: str = ""  # as written
    word: str = ""  # before the number, such as "phase"
    section: int = 0  # the line of the heading that it stands under
    ticked: bool | None = None  # None when it has no checkbox
    nodes: list[Node] = field(default_factory=list)  # the blocks that it takes from the file
    body: list[Node] = field(default_factory=list)  # what follows its title
    parts: list["Part"] = field(default_factory=list)
    is_listed: bool = False  # a checkbox or a table's row, whose number may repeat
    passages: list[Passage] = field(default_factory=list)

    def __getitem__(self, name: str) -> list[Said]:
        return [said for passage in self.passages if passage.field == name for said in passage.values]

    def add(self, name: str, *values: Said) -> None:
        self.passages.append(Passage([], name, values))

    def below(self) -> Iterator["Part"]:
        for part in self.parts:
            yield part
            yield from part.below()

    @property
    def steps(self) -> list["Part"]:
        return [part for part in self.below() if not part.parts]

    @property
    def is_finished(self) -> bool:
        return all(part.is_finished for part in self.parts) if self.parts else bool(self.ticked)


@dataclass
class Outline:
    epic: Part
    kept: list[str]  # the headings of the sections that are not steps
    warnings: list[Said]
