"""Reads the body of a 200: server-sent events, or plain JSON from a server that does not stream."""

import asyncio
import contextlib
import json

from aiohttp import StreamReader

from keju.models.hosted.protocols import Transcript

# The most that is held of one line or one plain body, which can only be parsed whole.
MAX_BYTES = 16 << 20
_MAX_EVENT_LINES = 100
_LEADING = b" \t\r\n\xef\xbb\xbf"
_decode = json.JSONDecoder(strict=False).raw_decode


class UnreadableError(Exception):
    """The body is not a model's reply."""


class WebPageError(UnreadableError):
    """The body is HTML, as from a gateway's front page or a network's login page."""


async def read_reply(content: StreamReader, said: Transcript, max_characters: int) -> None:
    """Fill `said`, stopping early at an error or once it holds more than `max_characters`."""
    while not (first := (await content.readany()).lstrip(_LEADING)):
        if content.at_eof():
            raise UnreadableError("the reply was blank")
    if first.startswith(b"<"):
        raise WebPageError("it sent a web page, not a model's reply")
    try:
        if first.startswith(b"{"):
            await _read_plain(first, content, said)
        else:
            await _read_events(first, content, said, max_characters)
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        raise UnreadableError("the reply was not in the protocol's form") from None


async def read_at_most(content: StreamReader, size: int) -> bytes:
    body = bytearray()
    while len(body) < size and (chunk := await content.readany()):
        body += chunk
    return bytes(body[:size])


async def _read_plain(first: bytes, content: StreamReader, said: Transcript) -> None:
    body = first + await read_at_most(content, MAX_BYTES)
    if len(body) > MAX_BYTES:
        said.overflowed = True
        return
    said.add(_decode(body.decode("utf-8", "replace"))[0])
    if said.characters and not said.finish:
        said.finish = "stop"  # JSON that parses is whole, unlike a stream that just ends.


async def _read_events(
    chunk: bytes, content: StreamReader, said: Transcript, max_characters: int
) -> None:
    unfinished = bytearray()
    event: list[bytes] = []
    while chunk:
        # Bytes split at CR and LF only, and a line never ends inside a Chinese character.
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        if end:
            if _add_lines((bytes(unfinished) + chunk[:end]).splitlines(), event, said):
                if not content.is_eof():
                    await _await_end(content)
                return
            unfinished.clear()
        unfinished += chunk[end:]
        said.overflowed = len(unfinished) > MAX_BYTES
        if said.error or said.overflowed or said.characters > max_characters:
            return
        chunk = await content.readany()
    _add_lines([bytes(unfinished)], event, said)


def _add_lines(lines: list[bytes], event: list[bytes], said: Transcript) -> bool:
    """Whether the stream is done. `event` carries the lines of JSON that is not yet whole."""
    for line in filter(None, lines):
        if not line.startswith((b"data:", b"{")):
            continue
        data = line.removeprefix(b"data:").strip()
        if data == b"[DONE]":
            return True
        if not data:
            continue
        event.append(data)
        try:
            parsed = _decode(b"\n".join(event).decode("utf-8", "replace"))[0]
        except ValueError:
            if len(event) > _MAX_EVENT_LINES:
                raise
            continue
        event.clear()
        said.add(parsed)
    return False


async def _await_end(content: StreamReader) -> None:
    """A connection is reused only once its body has ended, but some servers never end it."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(0.5):
            await content.readany()
