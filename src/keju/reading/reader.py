"""Read the answer that a reply states."""

import re
from collections.abc import Mapping

from keju.core.errors import unknown_name
from keju.core.exchange import Reading
from keju.core.question import FALSE, TRUE, Kind

UNFINISHED_REASONING = "unfinished-reasoning"
_LINE = re.compile(r"(?:^|答案[:：是为])\s{0,4}([A-O]{1,15}|正确|错误|-?\d{1,30})(?![A-Za-z])")


def read_answer(
    reply: str,
    kind: str = "single",
    options: Mapping[str, str] | None = None,
    question: str = "",
    *,
    truncated: bool = False,
) -> Reading:
    if kind not in list(Kind):
        raise unknown_name("kind", kind, Kind)
    body = reply.rpartition("</think>")[2]
    if "<think>" in body:
        return Reading(None, UNFINISHED_REASONING)
    found = _LINE.search(body)
    if not found:
        return Reading(None, "no-statement")
    offset = len(reply) - len(body)
    answer = {"正确": TRUE, "错误": FALSE}.get(found[1], found[1])
    return Reading(answer, "marked", (offset + found.start(1), offset + found.end(1)))
