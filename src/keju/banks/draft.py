"""What passes between the steps of reading: lines and tables in, drafts of questions out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# Stands where a picture or an equation object was.
PICTURE = "\ufffc"
# The letters of a line's `styles`.
UNSTYLED, COLOURED, BOLD, UNDERLINED = " ", "c", "b", "u"

Row = tuple[int, list[str]]


@dataclass(slots=True)
class Draft:
    """A question in the file's own words. Nothing in it is interpreted or checked yet."""

    where: str
    stem: str = ""
    options: dict[str, str] = field(default_factory=dict)
    key: str = ""
    type: str = ""
    id: str = ""
    explanation: str = ""
    context: str = ""
    cluster: str | None = None
    points: str = ""
    facets: dict[str, str] = field(default_factory=dict)
    blanks: tuple[str, ...] = ()
    fault: str = ""
    # Its number is held apart, so a number that begins the stem stays.
    numbered: bool = False


class Line(NamedTuple):
    """A line of a paper.

    `styles` is empty, or has one letter for each character. `cells` is set for a table's row, and
    `beside` holds what a sheet's other columns say about the line.
    """

    where: str
    text: str
    styles: str = ""
    cells: tuple[str, ...] = ()
    beside: Draft | None = None


class Table(NamedTuple):
    """The rows that are not blank, each with its number. Only a CSV's rows can be too long."""

    name: str
    rows: Iterable[Row]
    row_word: str = "row"
    delimited: bool = False

    def where(self, number: int) -> str:
        return f"{self.name}, {self.row_word} {number}".removeprefix(", ")


@dataclass
class Notes:
    """What the reader tells the user, each sentence once."""

    layout: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _said: set[str] = field(default_factory=set)
    prefix: str = ""

    def about(self, name: str) -> "Notes":
        """The same notes, for one file of a folder."""
        return Notes(self.layout, self.warnings, self._said, f"{name}: ")

    def _add(self, sentences: list[str], sentence: str) -> None:
        if (sentence := self.prefix + sentence) not in self._said:
            self._said.add(sentence)
            sentences.append(sentence)

    def tell(self, sentence: str) -> None:
        self._add(self.layout, sentence)

    def warn(self, sentence: str) -> None:
        self._add(self.warnings, sentence)
