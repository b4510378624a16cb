"""Call a bot that may be slow, paid for, asynchronous or broken."""

import asyncio
import inspect
import math
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from typing import Any

from mishear.bots.answers import Answer, read_answer
from mishear.errors import MishearError
from mishear.plugins import one_line

Bot = Callable[[str], Any]

_TICK_SECONDS = 0.05
_LOOP_REPLY_SECONDS = 1.0
_LONGEST_CAUSE = 300


class BotCalls:
    """Asks about each distinct text once.

    A thread cannot be stopped, so one that overruns is left behind and replaced. All are daemons,
    which do not keep the process alive.
    """

    def __init__(self, bot: Bot, concurrency: int, timeout: float) -> None:
        if concurrency < 1:
            raise MishearError(f"concurrency must be at least 1, not {concurrency}")
        if not 0 < timeout < math.inf:
            raise MishearError(f"the timeout must be a number of seconds above 0, not {timeout:g}")
        self.bot, self.concurrency, self.timeout = bot, concurrency, timeout
        self.answers: dict[str, Answer] = {}
        self.errors = self.timeouts = 0
        self._waiting: deque[str] = deque()
        self._started: dict[str, float] = {}
        self._changed = threading.Condition()
        self._loop = _EventLoop()

    def ask(self, texts: Iterable[str]) -> None:
        """Put every text in `answers`."""
        with self._changed:
            try:
                self._waiting.extend(dict.fromkeys(t for t in texts if t not in self.answers))
                for _ in range(min(self.concurrency, len(self._waiting))):
                    self._add_worker()
                while self._waiting or self._started:
                    self._changed.wait(_TICK_SECONDS)
                    self._drop_overdue()
            finally:  # After Ctrl-C, nothing more is paid for or recorded.
                self._waiting.clear()
                self._started.clear()

    def close(self) -> None:
        self._loop.close()

    def _add_worker(self) -> None:
        threading.Thread(target=self._work, name="mishear bot", daemon=True).start()

    def _work(self) -> None:
        text = self._take()
        while text is not None:
            answer = self._call(text)
            with self._changed:
                if text not in self._started or self._is_overdue(text):
                    return
                self._record(text, answer)
                text = self._take()

    def _take(self) -> str | None:
        with self._changed:
            if not self._waiting:
                self._changed.notify()
                return None
            text = self._waiting.popleft()
            self._started[text] = time.monotonic()
            return text

    def _call(self, text: str) -> Answer:
        try:
            returned = self.bot(text)
            if inspect.isasyncgen(returned):
                returned = _gather(returned)
            if inspect.isawaitable(returned):
                returned = self._loop.wait_for(text, returned)
            return read_answer(returned, text)
        except BaseException as error:  # Even `sys.exit` fails only this text.
            return Answer(error=one_line(error)[:_LONGEST_CAUSE])

    def _is_overdue(self, text: str) -> bool:
        return time.monotonic() - self._started[text] > self.timeout

    def _drop_overdue(self) -> None:
        for text in list(filter(self._is_overdue, self._started)):
            self._record(text, Answer(error=f"no answer within {self.timeout:g} s"))
            self.timeouts += 1
            self._loop.cancel(text)
            self._add_worker()

    def _record(self, text: str, answer: Answer) -> None:
        del self._started[text]
        self.answers[text] = answer
        self.errors += answer.error is not None


class _EventLoop:
    """One loop for all of an async bot's calls, since its clients belong to the loop they met."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._calls: dict[str, Future[Any]] = {}
        self._lock = threading.Lock()

    def wait_for(self, text: str, call: Awaitable[Any]) -> Any:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_serve, args=(self._loop,), daemon=True).start()
            future = self._calls[text] = asyncio.run_coroutine_threadsafe(_settle(call), self._loop)
        returned, error = future.result()
        self._calls.pop(text, None)
        if error:
            raise error
        return returned

    def cancel(self, text: str) -> None:
        """Give up a call, and the loop too if the call has blocked it."""
        if (future := self._calls.pop(text, None)) and future.cancel() and self._loop:
            replied = threading.Event()
            self._loop.call_soon_threadsafe(replied.set)
            if not replied.wait(_LOOP_REPLY_SECONDS):
                self.close()

    def close(self) -> None:
        with self._lock:
            if self._loop:
                self._loop.call_soon_threadsafe(self._loop.stop)
            self._loop = None


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):  # It cancels what is left, and closes the loop.
        loop.run_forever()


async def _settle(call: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    try:
        return await call, None
    except (SystemExit, KeyboardInterrupt) as error:  # These would end the loop.
        return None, error


async def _gather(pieces: Any) -> list[Any]:
    return [piece async for piece in pieces]
