"""API keys: finding one, cleaning it, and keeping it out of all that is shown or stored."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from keju.core.errors import ModelError
from keju.core.text import clip, encodable

HIDDEN = "[hidden]"

# What a copy from a web page, a chat or a Windows `set` command leaves around a key.
_STRAY = " \t\r\n\"'“”‘’\u00a0\u3000\u200b\u200c\u200d\u2060\ufeff"
_FRAGMENT = 8
_WORD = re.compile(r"[\w.+/=*%\\-]{8,}", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_IDENTIFIER = re.compile(
    r"""
    \b(?:sk|ak|cak|org|proj|user|acct)[-_](?=[\w*.-]*(?:[\d*]|(?-i:[A-Z]))|\w{12})[\w*.-]{4,}
    | [\w-]*\*{3,}[\w*-]*
    | \b[\w.+-]+@[\w-]+\.[\w.-]*\w
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
    | (?P<label>(?:account|organi[sz]ation|user|project|workspace|uid|账[户号]|用户)
        (?:[ _]?id)?[\s:：=\[(<'"]{0,3}) (?=[\w-]*\d)[\w-]{4,}
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Key:
    """A key or the lack of one. `source` names where it comes from, for messages."""

    source: str
    value: str = field(default="", repr=False)

    def checked(self, needed: bool) -> str:
        if needed and not self.value:
            raise ModelError(f"There is no API key for this model. Set {self.source} to your key.")
        for position, character in enumerate(self.value, 1):
            if not "!" <= character <= "~":
                raise ModelError(
                    f"Character {position} of {self.source} is white space or not ASCII, which no "
                    "API key holds. Copy the key again."
                )
        return self.value


def given_key(source: str, typed: str | None) -> Key:
    return Key(source, (typed or "").strip(_STRAY).removeprefix("Bearer ").strip(_STRAY))


def key_from_environment(variables: Sequence[str]) -> Key:
    keys = [given_key(name, os.environ.get(name)) for name in variables]
    keys = keys or [Key("the variable that key_variable names in your settings")]
    return next((key for key in keys if key.value), keys[0])


class Redactor:
    """Takes secrets out of what a server says."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted({s for s in secrets if len(s) >= 4}, key=len, reverse=True)
        self._fragments = {
            secret[start : start + _FRAGMENT]
            for secret in self._secrets
            for start in range(len(secret) - _FRAGMENT + 1)
        }
        # A stand-in key such as EMPTY or 12345678 may be an honest part of an answer.
        self._unmistakable = [
            s for s in self._secrets if len(s) >= 16 or (len(s) >= 8 and not _is_plain(s))
        ]

    def text(self, text: str) -> str:
        """A model's text, changed only where it holds a whole secret."""
        for secret in self._unmistakable:
            text = text.replace(secret, HIDDEN)
        return encodable(text)

    def message(self, message: str) -> str:
        """One short line of an error, without parts of a key or an account's identifiers."""
        for secret in self._secrets:
            message = message.replace(secret, HIDDEN)
        message = _WORD.sub(self._without_fragments, _CONTROL.sub(" ", message[:2000]))
        message = _IDENTIFIER.sub(lambda found: (found["label"] or "") + HIDDEN, message)
        return encodable(clip(message, 400))

    def _without_fragments(self, word: re.Match[str]) -> str:
        return HIDDEN if any(fragment in word[0] for fragment in self._fragments) else word[0]


def _is_plain(secret: str) -> bool:
    return secret.isdigit() or secret.isalpha()
