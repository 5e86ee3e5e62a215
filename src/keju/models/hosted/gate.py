"""Decides when a request may be sent: how many at once, how often, and whether at all."""

import asyncio
import contextlib
import time
from collections import deque

from keju.core.errors import ModelError

_CUT = 0.7
_GROWTH = 0.25


class Gate:
    """Starts wide open, narrows when the server throttles, and widens again with each answer.

    It keeps nothing of an event loop between requests, so it serves one loop after another.
    """

    def __init__(self, concurrency: int, rpm: float | None) -> None:
        self._widest = concurrency
        self._width = float(concurrency)
        self._narrowings = 0
        self._interval = 60 / rpm if rpm else 0.0
        self._next_send = 0.0
        self._in_flight = 0
        self._queue: deque[asyncio.Future[None]] = deque()
        self._sleepers: set[asyncio.Future[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._doubt: str | None = None
        self._stopped: str | None = None

    async def enter(self) -> int:
        """Wait for a turn, which `leave` gives back. Returns a ticket for `narrow`."""
        self.check()
        if self._queue or self._interval or not self._has_room():
            await self._wait_in_queue()
        else:
            self._in_flight += 1
        return self._narrowings

    def leave(self) -> None:
        self._in_flight -= 1
        self._admit()

    def widen(self) -> None:
        """The server answered."""
        self._doubt = None
        self._width = min(self._widest, self._width + _GROWTH)

    def narrow(self, ticket: int) -> None:
        """The server throttled a request. Those that were sent together count as one."""
        if ticket == self._narrowings:
            self._narrowings += 1
            self._width = max(1.0, min(self._width, self._in_flight) * _CUT)

    def doubt(self, reason: str) -> None:
        """Send nothing new, and stop unless a request that is in flight is answered.

        Failures come back sooner than answers, so a few of them do not yet prove anything.
        """
        self._doubt = self._doubt or reason

    def stop(self, reason: str) -> None:
        """Every request that waits, and every later one, raises ModelError."""
        self._stopped = self._stopped or reason
        for waiter in (*self._queue, *self._sleepers):
            if not waiter.done():
                waiter.set_result(None)
                self._in_flight += waiter not in self._sleepers
        self._queue.clear()

    def check(self) -> None:
        if self._stopped:
            raise ModelError(self._stopped)

    async def sleep(self, seconds: float) -> None:
        """Wait before another attempt, unless the gate stops first."""
        self.check()
        alarm = asyncio.get_running_loop().create_future()
        self._sleepers.add(alarm)
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(alarm, seconds)
        finally:
            self._sleepers.remove(alarm)

    def _has_room(self) -> bool:
        return self._in_flight + 1 <= self._width and not self._doubt

    async def _wait_in_queue(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._queue.append(turn)
        self._admit()
        try:
            await turn
            self.check()
        except BaseException:
            if turn.done() and not turn.cancelled():
                self.leave()
            raise

    def _admit(self) -> None:
        if self._doubt and not self._in_flight:
            self.stop(self._doubt)
        while self._queue and self._has_room():
            if self._queue[0].done():
                self._queue.popleft()
                continue
            now = time.monotonic()
            if now < self._next_send:
                if self._timer:
                    self._timer.cancel()
                loop = asyncio.get_running_loop()
                self._timer = loop.call_later(self._next_send - now, self._admit)
                return
            self._next_send = now + self._interval
            self._in_flight += 1
            self._queue.popleft().set_result(None)
