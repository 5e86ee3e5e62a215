"""A prompt as a value, built in or read from the user's file."""

import tomllib
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from keju.core.errors import InputError, unknown_name

EXAMPLE = "材料：{context}\n题目：{question}\n{options}\n答案：{answer}\n解析：{explanation}"


class Style(StrEnum):
    """What {answer_format} asks for."""

    ANSWER = "answer"
    ANSWER_THEN_REASON = "answer-then-reason"
    REASON_THEN_ANSWER = "reason-then-answer"


@dataclass(frozen=True, slots=True)
class Prompt:
    """Templates for the user message, an optional system message, and one worked example."""

    name: str
    user: str
    system: str = ""
    example: str = EXAMPLE
    style: Style = Style.ANSWER
    language: str = "zh"


def prompt_from_file(path: Path, text: str) -> Prompt:
    """A text file is the user message. A .toml file may also give `system` and `example`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if path.suffix.lower() != ".toml":
        return Prompt(path.name, text.strip("\n"))
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    for name, value in table.items():
        if name not in ("user", "system", "example"):
            raise unknown_name(f"key in {path}:", name, ("user", "system", "example"))
        if not isinstance(value, str):
            raise InputError(f"{path}: {name} must be text in quotes.")
    if "user" not in table:
        raise InputError(f'{path} has no user message. Add: user = "…{{question}}…{{options}}…"')
    return Prompt(path.name, **{name: value.strip("\n") for name, value in table.items()})
