"""The fields that are sent with each prompt, and how they yield when a model refuses one."""

import re
from collections.abc import Sequence
from typing import Any

from keju.core.exchange import Message
from keju.core.options import ModelOptions
from keju.core.text import compact_json, encodable
from keju.models.hosted.faults import Cause, Fault
from keju.models.hosted.protocols import PROTOCOLS
from keju.models.hosted.providers import ROOMY_CAP, Provider

_CAP_FIELDS = ("max_tokens", "max_completion_tokens")
_STREAM_ONLY = re.compile("only supports? stream|non-stream(ing)? calls", re.I)
_UNSUPPORTED = re.compile(
    "unsupported|not supported|unrecognized|unknown|unexpected|not permitted|不支持", re.I
)
# Some servers quote the whole request in any error, which blames none of its fields.
_ECHOED_FIELD = re.compile(r"""['"]\w+['"]: ?([Tt]rue|[Ff]alse|\d+|(?=\{))""")
_WINDOW = re.compile(r"(?:context length(?: is| of)?|token limit|max_seq_len)[ :(]*(\d+)", re.I)


class Body:
    """What the user asked for is sent as it is. Only keju's defaults and the transport may yield.

    `fields` is replaced at each change, never altered, so a request can tell that it is outdated.
    Once the fields are `accepted` they stay, so that one odd question cannot change a run midway.
    """

    def __init__(self, name: str, provider: Provider, options: ModelOptions) -> None:
        self._protocol = PROTOCOLS[provider.protocol]
        defaults, chosen = dict(provider.greedy), dict(provider.body)
        if options.temperature is not None:
            chosen.pop("temperature", None)
            chosen |= (options.temperature == 0 and defaults) or {
                "temperature": options.temperature or 0
            }
        if "temperature" in chosen:
            defaults.clear()
        cap_field = next((f for f in _CAP_FIELDS if f in chosen), provider.max_tokens_field)
        if options.max_tokens:
            chosen[cap_field] = options.max_tokens
        elif provider.max_tokens or self._protocol.needs_cap:
            defaults[cap_field] = provider.max_tokens or ROOMY_CAP
        if chosen.get("stream", True):
            defaults |= self._protocol.streaming
        defaults = {key: value for key, value in defaults.items() if key not in provider.omit}
        self._chosen = set(chosen)
        self._cap_field = cap_field
        self._changed: set[str] = set()
        self.accepted = False
        self._use({"model": name, **defaults, **chosen})

    @property
    def cap(self) -> int:
        """The cap on a reply's tokens, or 0 where none is sent."""
        cap = self.fields.get(self._cap_field)
        return cap if isinstance(cap, int) else 0

    def encode(self, messages: Sequence[Message]) -> bytes:
        conversation = compact_json(self._protocol.conversation(messages))
        try:
            return self._opening + conversation[1:].encode()
        except UnicodeEncodeError:
            return self._opening + encodable(conversation[1:]).encode()

    def adapt(self, fault: Fault) -> str | None:
        """Change what the server refused, once for each kind of change, and say what was done."""
        if self.accepted:
            return None
        words = _ECHOED_FIELD.sub("", f"{fault.parameter} {fault.message}")
        changes = [self._drop_crowding_cap]
        if fault.cause is Cause.REFUSED:
            changes = [
                self._start_streaming,
                self._drop_stream_options,
                self._stop_streaming,
                self._drop_temperature,
                self._rename_cap,
                self._lower_cap,
            ]
        for change in changes:
            if change.__name__ not in self._changed and (note := change(words)):
                self._changed.add(change.__name__)
                return note
        return None

    def cap_fills_window(self, fault: Fault) -> bool:
        """Whether no prompt at all could fit beside the cap."""
        window = _WINDOW.search(fault.message)
        return not self.accepted and window is not None and self.cap >= int(window[1]) > 0

    def _use(self, fields: dict[str, Any], without: Sequence[str] = ()) -> None:
        self.fields = {key: value for key, value in fields.items() if key not in without}
        self._opening = encodable(compact_json(self.fields))[:-1].encode() + b","

    def _is_default(self, name: str) -> bool:
        return name in self.fields and name not in self._chosen

    def _start_streaming(self, words: str) -> str | None:
        if self.fields.get("stream") or not _STREAM_ONLY.search(words):
            return None
        self._use(self.fields | self._protocol.streaming)
        return "only streams, so its replies were streamed."

    def _drop_stream_options(self, words: str) -> str | None:
        if "stream_options" not in self.fields or not re.search("stream_options|include_us", words):
            return None
        self._use(self.fields, without=["stream_options"])
        return "refused stream_options, so it was left out; token counts may be missing."

    def _stop_streaming(self, words: str) -> str | None:
        blamed = re.search(r"(?<![a-z_])stream(ing)?(?![a-z_])", words, re.I)
        if not self.fields.get("stream") or not blamed or _STREAM_ONLY.search(words):
            return None
        self._use(self.fields, without=["stream", "stream_options"])
        return "refused to stream, so its replies were fetched whole."

    def _drop_temperature(self, words: str) -> str | None:
        if not self._is_default("temperature") or not re.search("temperature|do_sample", words):
            return None
        refused = self.fields["temperature"]
        self._use(self.fields, without=["temperature", *filter(self._is_default, ["do_sample"])])
        return (
            f"refused temperature {refused}, so none was sent. "
            "It sampled at its own default, and its replies may vary from run to run."
        )

    def _rename_cap(self, words: str) -> str | None:
        old = self._cap_field
        if not self.cap or self._protocol.needs_cap or old not in words:
            return None
        (new,) = set(_CAP_FIELDS) - {old}
        if not _UNSUPPORTED.search(words):
            return None
        self._use(self.fields | {new: self.cap}, without=[old])
        self._cap_field = new
        if old in self._chosen:
            self._chosen.add(new)
        return f"refused {old}, so the same cap was sent as {new}."

    def _lower_cap(self, words: str) -> str | None:
        if not self._is_default(self._cap_field) or not any(f in words for f in _CAP_FIELDS):
            return None
        numbers = [
            int(number) for number in re.findall(r"(?<![\w.-])\d{3,6}(?![\w-])", words, re.A)
        ]
        most = max((number for number in numbers if 512 <= number < self.cap), default=None)
        if most is None:
            return self._drop_cap()
        self._use(self.fields | {self._cap_field: most})
        return f"allows at most {most:,} output tokens, so that was the cap."

    def _drop_crowding_cap(self, words: str) -> str | None:
        """In a small window the default cap alone would make every prompt too long."""
        window = _WINDOW.search(words)
        if not self._is_default(self._cap_field) or not window or int(window[1]) > self.cap * 1.25:
            return None
        return self._drop_cap()

    def _drop_cap(self) -> str | None:
        if self._protocol.needs_cap:
            return None
        refused = self.cap
        self._use(self.fields, without=[self._cap_field])
        return f"cannot take a cap of {refused:,} output tokens, so its own limit applied."
