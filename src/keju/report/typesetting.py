"""Tables as Markdown and as LaTeX. Names from files and models are escaped, so they stay text."""

import re
from collections.abc import Callable, Iterable

from keju.core.text import Words, printable
from keju.report.tables import Cell, Table
from keju.report.vocabulary import in_language

# A bracket alone is no link, and leaving it keeps intervals readable.
_MARKDOWN = re.compile(r"[\\`*_<>|&~$#]|(?<=\])[(\[:]|^[-+](?!\d)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)](?: |$))")
_LATEX = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#_{}"},
        # After a row's \\ these would be taken for its arguments.
        **{mark: "{" + mark + "}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}\allowbreak{}",
        "±": r"$\pm$",
        "−": "$-$",
        "–": "--",
        "·": r"$\cdot$",
    }
)
_LATEX_HEAD = "% Needs the packages booktabs and graphicx; for Chinese, ctex too, with XeLaTeX.\n"


def as_markdown(tables: Iterable[Table], language: str) -> str:
    text = _writer(language, _in_markdown)
    blocks = []
    for table in tables:
        rule = ["---" if at < table.labels else "--:" for at in range(len(table.header))]
        rows = [[*map(text, table.header)], rule, *([*map(text, row)] for row in table.rows)]
        blocks += [f"## {text(table.title)}", "\n".join(f"| {' | '.join(r)} |" for r in rows)]
        blocks += map(text, table.notes)
    return "\n\n".join(blocks) + "\n"


def as_latex(tables: Iterable[Table], language: str) -> str:
    text = _writer(language, _in_latex)
    blocks = [_LATEX_HEAD]
    for table in tables:
        columns = ("l" * table.labels).ljust(len(table.header), "r")
        header, *rows = (" & ".join(map(text, row)) + r" \\" for row in (table.header, *table.rows))
        notes = r"\par ".join(map(text, table.notes))
        lines = [
            *(r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{text(table.title)}}}"),
            # Shrinks a table that is wider than the page, and leaves any other as it is.
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows),
            *(r"\bottomrule", r"\end{tabular}}"),
            *[rf"\par\smallskip{{\footnotesize\raggedright {notes}\par}}"] * bool(notes),
            "\\end{table}\n",
        ]
        blocks.append("\n".join(lines))
    return "\n".join(blocks)


def _in_markdown(plain: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", plain))


def _in_latex(plain: str) -> str:
    return re.sub(r"(?<![^\s\[])-(?=\d)", "−", plain).translate(_LATEX)


def _writer(language: str, escape: Callable[[str], str]) -> Callable[[Cell], str]:
    def text(cell: Cell) -> str:
        plain = in_language(cell, language) if isinstance(cell, Words) else cell
        return escape(" ".join(printable(plain).split()))

    return text
