"""Finds the role of each column, from the user's flags, the header and the content."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from statistics import mean

from keju.banks import roles
from keju.banks.keys import choice_key, verdict_key
from keju.banks.kinds import MIXED, type_named
from keju.banks.options import LABELS, split_options
from keju.banks.roles import FACET, IGNORE, KEY, OPTION, OPTIONS, STEM, Role, role_of
from keju.core.errors import InputError, unknown_name
from keju.core.matching import match_form
from keju.core.options import assignments
from keju.core.text import clip

_SINGULAR = (
    *(STEM, KEY, OPTIONS, roles.TYPE, roles.EXPLANATION),
    *(roles.ID, roles.POINTS, roles.CONTEXT, roles.CLUSTER),
)
_ASSIGNABLE = (*_SINGULAR, roles.IMAGE, FACET, IGNORE)
_ALIASES = {"stem": STEM, "key": KEY, "kind": roles.TYPE}
# What people and exports put in a cell that they leave unused.
PLACEHOLDERS = frozenset(
    ("/", "\\", "-", "--", "—", "无", "空", "NULL", "null", "None", "nan", "N/A")
)
_BARE_LABEL = re.compile("[甲乙丙丁戊①-⑧1-8一二三四五六]?")
_SMALL_DIGITS = re.compile(r"[0-8](?:[,;|]?[0-8]){0,5}")


@dataclass
class Columns:
    """The positions of a table's roles."""

    names: list[str]
    one: dict[str, int] = field(default_factory=dict)
    labelled: dict[str, dict[str, int]] = field(default_factory=dict)
    facets: dict[str, int] = field(default_factory=dict)
    pictures: list[int] = field(default_factory=list)
    # The placeholders that this table uses for options that a question lacks.
    fillers: set[str] = field(default_factory=set)

    def describe(self) -> str:
        parts = [f"{role} = {self.names[index]}" for role, index in self.one.items()]
        for role, columns in (*self.labelled.items(), (FACET, self.facets)):
            if columns:
                parts.append(f"{role}s = {', '.join(self.names[i] for i in columns.values())}")
        return "; ".join(parts)


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + LABELS[index % 26]


def is_key(cell: str) -> bool:
    """Whether a cell is a key in letters or a verdict, beyond much doubt."""
    if len(cell) > 24:
        return False
    letters = choice_key(cell)
    return bool(verdict_key(cell) or (letters and letters[-1] <= "L"))


def _is_type(cell: str) -> bool:
    """材料 and 综合 name types, but more often subjects."""
    return bool(named := type_named(cell)) and (named != MIXED or "题" in cell)


def _share(cells: list[str], test: Callable[[str], object]) -> float:
    filled = [cell for cell in cells if cell]
    return sum(bool(test(cell)) for cell in filled) / len(filled) if filled else 0.0


def _length(cells: list[str]) -> float:
    return mean([len(cell) for cell in cells if cell] or [0])


def _counts_up(cells: list[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 12]
    steps = sum(later > earlier for earlier, later in pairwise(numbers))
    return _share(cells, str.isdecimal) > 0.8 and steps >= 0.8 * (len(numbers) - 1)


def _holds_options(cells: list[str]) -> bool:
    return _share(cells[:40], lambda cell: split_options(cell, alone=True)[1]) > 0.5


class _Finder:
    def __init__(self, header: list[str], sample: list[list[str]], place: str) -> None:
        width = max(map(len, [header, *sample]))
        self.header = header + [""] * (width - len(header))
        self.names = [
            clip(name, 30) or f"column {column_letter(i)}" for i, name in enumerate(self.header)
        ]
        self.cells = [[row[i] if i < len(row) else "" for row in sample] for i in range(width)]
        self.roles = [role_of(name) for name in self.header]
        self.assigned: set[int] = set()
        self.has_header = bool(header)
        self.place = place

    def having(self, *names: str) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role.name in names]

    def position(self, column: str) -> int | None:
        """A column by its header, else by its letter or number."""
        for spellings in (
            self.header,
            [re.split("[(（:：]", name)[0] for name in self.header],
            [column_letter(index) for index in range(len(self.header))],
            [str(index + 1) for index in range(len(self.header))],
        ):
            for index, spelling in enumerate(spellings):
                if match_form(spelling) == match_form(column):
                    return index
        return None

    def assign(self, role: Role, index: int) -> None:
        if role.name in (*_SINGULAR, OPTION):
            for other in self.having(role.name):
                if self.roles[other].label == role.label:
                    self.roles[other] = Role(IGNORE)
        self.roles[index] = role
        self.assigned.add(index)

    def ambiguous(self, role: str, rivals: list[int]) -> InputError:
        listed = " and ".join(f"{self.names[i]} ({column_letter(i)})" for i in rivals)
        first = self.header[rivals[0]]
        unique = first.isalnum() and self.header.count(first) == 1
        return InputError(
            f"{self.place}: the {role} could be in the columns {listed}. Say which, as in "
            f"--column {role}={first if unique else column_letter(rivals[0])}."
        )

    def settle_rivals(self) -> None:
        """Leave one column to each role that takes one."""
        for name in _SINGULAR:
            rivals = self.having(name)
            best = [i for i in rivals if any(self.cells[i])] or rivals
            best = [i for i in best if not self.roles[i].weak] or best
            if len(best) > 1 and name in (KEY, STEM):
                best = self._keys(best) if name == KEY else self._stems(best)
                if len(best) > 1:
                    raise self.ambiguous(name, best)
            for index in rivals:
                if index != best[0] and self.roles[index].name == name:
                    self.roles[index] = Role(FACET if name in (roles.TYPE, STEM) else IGNORE)

    def _keys(self, rivals: list[int]) -> list[int]:
        if not self.having(OPTION, OPTIONS):
            for index in rivals:
                if _holds_options(self.cells[index]):
                    self.roles[index] = Role(OPTIONS)
                    return [other for other in rivals if other != index]
        # The other column then spells out the right option's text.
        lettered = [i for i in rivals if _share(self.cells[i], is_key) > 0.5] or rivals
        spelled = {tuple(choice_key(cell) or cell for cell in self.cells[i]) for i in lettered}
        return lettered[:1] if len(spelled) == 1 else lettered

    def _stems(self, rivals: list[int]) -> list[int]:
        worded = [i for i in rivals if _length(self.cells[i]) > 5] or rivals[:1]
        if len(worded) == 2 and "题干" in self.header[worded[0]]:
            self.roles[worded[0]] = Role(roles.CONTEXT)
            return worded[1:]
        return worded[:1] if len({tuple(self.cells[i]) for i in worded}) == 1 else worded

    def settle_labelled(self) -> None:
        """答案A, 答案B … are options beside a key column, and blanks without one."""
        options = self.having(OPTION)
        if not {"A", "B"} <= {self.roles[index].label for index in options}:
            # Q and A alone are a question and its answer.
            for index in set(options) - self.assigned:
                is_answer = self.roles[index].label == "A" and not self.having(KEY)
                self.roles[index] = Role(KEY if is_answer else FACET)
        else:
            # Of the one-letter headers J, I, A, B, C, D, only the run from A is options.
            labels = {self.roles[index].label for index in options}
            gap = next(label for label in LABELS + "~" if label not in labels)
            for index in options:
                if self.roles[index].label > gap and len(self.header[index]) == 1:
                    self.roles[index] = Role(FACET)
        keys = [index for index in self.having(KEY) if any(self.cells[index])]
        if keys and not self.having(OPTION, OPTIONS):
            for index in self.having(roles.BLANK):
                self.roles[index] = Role(OPTION, self.roles[index].label)
        elif (spread := self.having(OPTIONS)) and self.has_header:
            self._spread(spread)

    def _spread(self, named: list[int]) -> None:
        """One header 选项 above several columns, merged or repeated."""
        run = [named[0]]
        for index in range(named[0] + 1, len(self.header)):
            if index not in named and (self.header[index] or not any(self.cells[index])):
                break
            run.append(index)
        if len(run) > 1 and not _holds_options(self.cells[run[0]]):
            for label, index in zip(LABELS, run, strict=False):
                self.roles[index] = Role(OPTION, label)

    def _free(self) -> list[int]:
        """Columns with content whose header, if any, names no role."""
        free = self.having(FACET, IGNORE)
        return [index for index in free if any(self.cells[index]) and index not in self.assigned]

    def infer_key(self) -> None:
        free = [i for i in self._free() if not re.search("难|级|level|diffic", self.header[i])]
        shares = {index: _share(self.cells[index], is_key) for index in free}
        counts = {index: sum(map(is_key, self.cells[index])) for index in free}
        found = [i for i in free if shares[i] >= 0.5 and 2 * counts[i] > max(counts.values())]
        if not self.has_header:
            # Columns of 正确 and of 错误 are options.
            found = [i for i in found if len(set(self.cells[i]) - {""}) > 1] or found[-1:]
            if not found and free and _share(self.cells[free[-1]], _SMALL_DIGITS.fullmatch) > 0.9:
                found = free[-1:]
        if len(found) > 1:
            raise self.ambiguous(KEY, found)
        if found:
            self.roles[found[0]] = Role(KEY)

    def infer_stem(self) -> None:
        """The first column of varied sentences."""
        free = self._free()
        longest = max((_length(self.cells[index]) for index in free), default=0)
        for index in free:
            filled = [cell for cell in self.cells[index] if cell]
            worded = _share(filled, lambda cell: not re.fullmatch(r"[\w.-]*", cell, re.ASCII)) > 0.5
            varied = 3 * len(set(filled)) > len(filled) and len(set(filled)) >= min(2, len(filled))
            asks = _share(filled, re.compile(r"[?？]|[(（]\s*[)）]").search) > 0.5
            if worded and (asks or (varied and _length(filled) >= max(4, longest / 4))):
                self.roles[index] = Role(STEM)
                return

    def infer_the_rest(self) -> None:
        """Without a header: options follow the stem, and long text after them explains."""
        stem, keys = self.having(STEM)[0], self.having(KEY)
        after = [index for index in self._free() if index > stem]
        run = [index for index in after if keys and index < keys[0]] or after
        if not self.having(OPTION, OPTIONS) and not _holds_options(self.cells[stem]):
            self._take_as_options(run)
        for index in self._free():
            if index < stem:
                self.roles[index] = Role(FACET)
            elif _length(self.cells[index]) > 6 and not self.having(roles.EXPLANATION):
                self.roles[index] = Role(roles.EXPLANATION)

    def _without_label_columns(self, run: list[int]) -> list[int]:
        """Some tables give the letters A, B, C columns of their own, between the options."""
        letters = [{cell.strip(".、．") for cell in self.cells[i]} - {""} for i in run[::2]]
        alternate = all(found == {label} for found, label in zip(letters, LABELS, strict=False))
        return run[1::2] if alternate else run

    def infer_options(self) -> None:
        """Columns beside the stem whose headers are empty, or mere counters such as 甲, 乙, 丙."""
        stem, free = self.having(STEM)[0], self._free()
        later = [i for i in range(stem + 1, len(self.header)) if self.roles[i].name != KEY]
        run = list(takewhile(lambda i: i in free and _BARE_LABEL.fullmatch(self.header[i]), later))
        if not _holds_options(self.cells[stem]):
            self._take_as_options(run)

    def _take_as_options(self, run: list[int]) -> None:
        if run and _holds_options(self.cells[run[0]]):
            self.roles[run[0]] = Role(OPTIONS)
        elif len(run) > 1:
            for label, index in zip(LABELS, self._without_label_columns(run), strict=False):
                self.roles[index] = Role(OPTION, label)
        elif run and _share(self.cells[run[0]], re.compile("[|;；\n]").search) > 0.5:
            self.roles[run[0]] = Role(OPTIONS)

    def infer(self) -> None:
        for index in self._free():
            if not self.having(roles.TYPE) and _share(self.cells[index], _is_type) > 0.8:
                self.roles[index] = Role(roles.TYPE)
        first = self._free()[:1]
        if not self.has_header and first and _counts_up(self.cells[first[0]]):
            self.roles[first[0]] = Role(roles.ID)
        if not self.having(KEY, roles.FLAG, roles.BLANK):
            self.infer_key()
        if not self.having(STEM):
            self.infer_stem()
        if self.having(STEM) and not self.has_header:
            self.infer_the_rest()
        elif self.having(STEM) and not self.having(OPTION, OPTIONS):
            self.infer_options()
        for index in self.having(roles.POINTS):
            if self.roles[index].weak and "0" in self.cells[index]:  # What a candidate earned.
                self.roles[index] = Role(IGNORE)

    def _slices(self, index: int) -> bool:
        """A facet neither repeats the key nor differs in every row."""
        filled = [cell for cell in self.cells[index] if cell]
        copies_key = any(self.cells[index] == self.cells[key] for key in self.having(KEY))
        return not (filled and copies_key) and not 30 <= len(filled) == len(set(filled))

    def columns(self) -> Columns:
        columns = Columns(self.names)
        for index, role in sorted(enumerate(self.roles), key=lambda entry: entry[1].label):
            if role.label:
                labelled = columns.labelled.setdefault(role.name, {})
                if role.label in labelled:
                    raise self.ambiguous(role.label, [labelled[role.label], index])
                labelled[role.label] = index
            elif role.name == roles.IMAGE:
                columns.pictures.append(index)
            elif role.name == FACET and (index in self.assigned or self._slices(index)):
                name = re.split("[(（\n]", self.header[index])[0].strip(" :：*")
                columns.facets[name or self.names[index]] = index
            elif role.name in _SINGULAR:
                columns.one[role.name] = index
        for name, labelled in columns.labelled.items():
            if "@" in labelled:  # Numbered from 0.
                columns.labelled[name] = dict(zip(LABELS, labelled.values(), strict=False))
        for index in list(columns.labelled.get(OPTION, {}).values())[2:]:
            counts = Counter(cell for cell in self.cells[index] if cell in PLACEHOLDERS)
            least = max(3, len(self.cells[index]) / 5)
            columns.fillers |= {cell for cell, count in counts.items() if count >= least}
        return columns


def assigned_roles(entries: tuple[str, ...]) -> list[tuple[Role, str]]:
    """The roles and columns that --column names."""
    assigned = []
    for name, column in assignments(entries, "--column", "ROLE=COLUMN"):
        name = _ALIASES.get(name.lower(), name.lower())
        if len(name) == 1 and name.upper() in LABELS:
            assigned.append((Role(OPTION, name.upper()), column))
        elif name in _ASSIGNABLE:
            assigned.append((Role(name), column))
        else:
            raise unknown_name("--column role", name, [*_ASSIGNABLE, "A", "B", "C", "D"])
    return assigned


def find_columns(
    header: list[str],
    sample: list[list[str]],
    place: str,
    unused: dict[str, list[str]],
    assigned: list[tuple[Role, str]],
) -> Columns:
    """`unused` maps the columns that --column names to the names on offer, until each is found."""
    finder = _Finder(header, sample, place)
    for role, column in assigned:
        if (index := finder.position(column)) is not None:
            finder.assign(role, index)
            unused.pop(column, None)
        elif column in unused:
            unused[column] = finder.names
    finder.settle_labelled()
    finder.settle_rivals()
    finder.infer()
    return finder.columns()
