"""The plain question format: one JSON object for each question."""

from typing import Any

from keju.core.question import Key, Kind, Question

FIELDS = frozenset(
    [
        "id",
        "kind",
        "context",
        "question",
        "options",
        "answer",
        "explanation",
        "points",
        "cluster",
        "parts",
        "hidden",
        "facets",
    ]
)
# A longer value of a further field is prose, not something to slice by.
MAX_FACET_LENGTH = 60
_KINDS = {kind.value: kind for kind in Kind}


def _answer(key: Key) -> str | list[str] | list[list[str]]:
    if len(key.parts) > 1:
        return [list(references) for references in key.parts]
    references = key.parts[0]
    return references[0] if len(references) == 1 else [list(references)]


def to_plain(question: Question) -> dict[str, Any]:
    """A question as a plain record, from which `read_bank` gives the same question back."""
    key = question.key
    record = {
        "id": question.id,
        "kind": question.kind.value,
        "context": question.context,
        "question": question.text,
        "options": dict(question.options),
        "answer": key and _answer(key),
        "explanation": question.explanation,
        "points": key and key.points,
        "cluster": question.cluster,
        "parts": question.part_count if question.part_count > 1 else None,
        "hidden": key and dict(key.hidden),
    }
    record = {name: value for name, value in record.items() if value not in (None, "", {})}
    for name, value in question.facets.items():
        if name in FIELDS or len(value) > MAX_FACET_LENGTH:
            record.setdefault("facets", {})[name] = value
        else:
            record[name] = value
    return record


def from_plain(record: dict[str, Any], position: int) -> Question:
    answer, options = record.get("answer"), record.get("options") or {}
    parts = ((answer,),) if isinstance(answer, str) else tuple(map(tuple, answer or ()))
    inferred = Kind.OPEN if not options else Kind.MULTIPLE if len(answer or "") > 1 else Kind.SINGLE
    facets = {name: str(value) for name, value in record.items() if name not in FIELDS}
    return Question(
        str(record.get("id", position)),
        _KINDS.get(record.get("kind", ""), inferred),
        record.get("question", ""),
        options,
        Key(parts, record.get("points"), record.get("hidden", {})) if parts else None,
        record.get("explanation", ""),
        record.get("context", ""),
        facets | record.get("facets", {}),
        record.get("cluster"),
        record.get("parts", len(parts) or 1),
    )
