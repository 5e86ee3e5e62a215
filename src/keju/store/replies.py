"""Replies as they arrived, with their prompts. This table is also the cache."""

import json
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from keju.core.exchange import Reply, Stop
from keju.store.database import Database

REPLY_COLUMNS = "text, stop, reasoning, detail, input_tokens, output_tokens, logprobs"
_STOPS = {stop.value: stop for stop in Stop}


class NewReply(NamedTuple):
    """`messages` is the prompt as JSON. A reply with no cache key is never served again."""

    cache_key: bytes | None
    messages: str
    reply: Reply


def reply_from(row: Sequence[Any]) -> Reply:
    text, stop, reasoning, detail, input_tokens, output_tokens, logprobs = row
    scores = tuple(json.loads(logprobs)) if logprobs else ()
    return Reply(text, _STOPS[stop], reasoning, detail, input_tokens, output_tokens, scores)


class Replies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, replies: Sequence[NewReply]) -> list[int]:
        """Store the replies in one commit, and give their ids."""
        sql = (
            f"INSERT INTO replies (cache_key, messages, made_at, {REPLY_COLUMNS})"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        )
        now = time.time()
        ids = []
        with self._database.transaction() as connection:
            for cache_key, messages, reply in replies:
                texts = (reply.text, reply.stop.value, reply.reasoning, reply.detail)
                scores = json.dumps(reply.logprobs) if reply.logprobs else None
                counts = (reply.input_tokens, reply.output_tokens, scores)
                added = connection.execute(sql, (cache_key, messages, now, *texts, *counts))
                ids.append(added.lastrowid or 0)
        return ids

    def attach(self, reply_id: int, run_number: int) -> None:
        """Let a reply that is in no record, such as a judge's, be deleted with this run."""
        with self._database.transaction() as connection:
            sql = "INSERT OR IGNORE INTO side_replies VALUES (?, ?)"
            connection.execute(sql, (run_number, reply_id))

    def cached(self, cache_key: bytes, watermark: int) -> tuple[int, Reply] | None:
        """The newest reply to this request from the watermark on."""
        rows = self._database.rows(
            f"SELECT id, {REPLY_COLUMNS} FROM replies WHERE cache_key = ? AND id >= ?"
            " ORDER BY id DESC LIMIT 1",
            (cache_key, watermark),
        )
        return (rows[0][0], reply_from(rows[0][1:])) if rows else None

    def next_id(self) -> int:
        """A watermark above every stored reply; never 0, which is that of an ordinary run."""
        return int(self._database.rows("SELECT coalesce(max(id), 0) + 1 FROM replies")[0][0])
