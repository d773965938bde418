"""A mission's program, and the protocol on its standard input and output."""

import contextlib
import itertools
import json
import os
import queue
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from tqdm import tqdm

from ._errors import ProgramError, VersionError, error_of
from ._values import to_json

VERSION = 1

# These are in seconds.
_POLL = 0.1
_GRACE = 5.0
_BEFORE_A_BAR = 0.5


@dataclass
class Answer:
    result: dict[str, Any]
    attachments: list[memoryview]

    def __getitem__(self, name: str) -> Any:
        return self.result[name]


_Message = tuple[dict[str, Any], list[memoryview]]


def progress_bar(label: str, total: float, is_shown: bool) -> "tqdm[Any]":
    layout = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
    return tqdm(desc=label, total=total, disable=not is_shown, delay=_BEFORE_A_BAR, leave=False, bar_format=layout)


def _read_messages(output: IO[bytes], inbox: "queue.SimpleQueue[_Message | ProgramError | None]") -> None:
    """Runs on a thread of its own, where no Ctrl-C can tear a message. `None` marks the end."""
    with output:
        try:
            while (line := output.readline()).endswith(b"\n"):
                inbox.put(_read_message(line, output))
        except ProgramError as error:
            inbox.put(error)
        except MemoryError:
            inbox.put(ProgramError("its answer does not fit in memory"))
        except EOFError:
            pass
        finally:
            inbox.put(None)


def _read_message(line: bytes, output: Any) -> _Message:
    try:
        head = json.loads(line)
        version = head["version"]
    except (ValueError, TypeError, KeyError):
        raise ProgramError(f"it does not speak Merlin's protocol, but says {line[:80]!r}") from None
    if version != VERSION:
        raise VersionError(f"it speaks version {version} of the protocol, and this package version {VERSION}")
    # Unlike a bytearray, an empty array need not be cleared first.
    attachments = [np.empty(length, np.uint8).data for length in head.get("attachments", [])]
    for attachment in attachments:
        if output.readinto(attachment) < len(attachment):
            raise EOFError
    return head, attachments


def _relay(errors: IO[bytes], last_lines: deque[str]) -> None:
    """Passes on what the model prints, so that a notebook shows it."""
    with errors:
        for line in errors:
            last_lines.append(line.decode(errors="replace"))
            with contextlib.suppress(OSError, ValueError, AttributeError):
                sys.stderr.write(last_lines[-1])


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    """The program ends with its input. A fork of this process must leave it alone."""
    if os.getpid() != owner or process.stdin is None:
        return
    try:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            process.stdin.close()
            process.wait(_GRACE)
    finally:
        process.kill()
        process.wait()


class Connection:
    """Calls take turns, so it can be shared by threads."""

    def __init__(self, command: Sequence[str], *, progress: bool, timeout: float, cwd: str | None = None) -> None:
        self.command, self.shows_progress, self.cwd = command, progress, cwd or os.getcwd()
        pipe = subprocess.PIPE
        try:
            # In a session of its own it is spared the terminal's Ctrl-C, which here only cancels a request.
            self.process = subprocess.Popen(
                [*command, "serve"], stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, start_new_session=True
            )
        except OSError as error:
            raise ProgramError(f"{command[0]}: it cannot be started: {error.strerror}") from error
        self._owner = os.getpid()
        self._finalizer = weakref.finalize(self, _end, self.process, self._owner)
        self._inbox: queue.SimpleQueue[_Message | ProgramError | None] = queue.SimpleQueue()
        self._last_lines: deque[str] = deque(maxlen=20)
        self._relay = threading.Thread(target=_relay, args=(self.process.stderr, self._last_lines), daemon=True)
        self._relay.start()
        threading.Thread(target=_read_messages, args=(self.process.stdout, self._inbox), daemon=True).start()
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._released: deque[Mapping[str, int]] = deque()
        self._ending: ProgramError | None = None
        self.model: str = self._call("hello", {}, deadline=time.monotonic() + timeout)["model"]

    def call(self, method: str, params: Mapping[str, Any]) -> Answer:
        if os.getpid() != self._owner:
            raise ProgramError("a mission cannot be used after a fork; open another in this process")
        with self._lock:
            while self._released:
                self._call("close", self._released.popleft())
            return self._call(method, params)

    def release(self, subject: Mapping[str, int]) -> None:
        """Has the next call free a run or a session. The garbage collector may ask for this at any time."""
        self._released.append(subject)

    def close(self) -> None:
        self._ending = self._ending or ProgramError(f"{self.command[0]}: it has been closed")
        self._finalizer()

    def _call(self, method: str, params: Mapping[str, Any], deadline: float | None = None) -> Answer:
        if self._ending:
            raise type(self._ending)(*self._ending.args)
        id, line = self._request(method, params)
        try:
            self._write(line)
            head, attachments = self._wait_for(id, method, deadline)
        except ProgramError:
            raise
        except BaseException:
            self._cancel(id)
            raise
        if "error" in head:
            raise error_of(head["error"])
        return Answer(head["result"], attachments)

    def _request(self, method: str, params: Mapping[str, Any]) -> tuple[int, bytes]:
        id = next(self._ids)
        return id, (to_json({"version": VERSION, "id": id, "method": method, "params": params}) + "\n").encode()

    def _write(self, data: bytes) -> None:
        assert self.process.stdin
        # If the program has gone, reading finds out why.
        with contextlib.suppress(BrokenPipeError, ValueError):
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def _wait_for(self, id: int, label: str, deadline: float | None) -> _Message:
        bar = None
        try:
            # A request that could not be read is answered with no id.
            for head, attachments in self._messages(deadline):
                if head.get("id") not in (id, None):
                    continue
                if "progress" not in head:
                    return head, attachments
                bar = bar if bar is not None else progress_bar(label, 1.0, self.shows_progress)
                bar.update(head["progress"] - bar.n)
            raise self._give_up(ProgramError("it does not answer, so it may be no mission's program"))
        finally:
            if bar is not None:
                bar.close()

    def _cancel(self, id: int) -> None:
        """Stops a request that has been interrupted, perhaps before all of it was sent."""
        # The program takes requests in turn, so once it has answered the second it is free again.
        (_, cancel), (probe, hello) = self._request("cancel", {"id": id}), self._request("hello", {})
        is_free = False
        try:
            self._write(b"\n" + cancel + hello)
            for head, _ in self._messages(time.monotonic() + _GRACE):
                result = head.get("result", {})
                if head.get("id") == id and (made := result.keys() & {"run", "session"}):
                    self.release({name: result[name] for name in made})
                if is_free := head.get("id") == probe:
                    break
        finally:
            if not is_free:
                self._give_up(ProgramError("it was ended, since it did not stop when it was interrupted"))

    def _messages(self, deadline: float | None) -> Iterator[_Message]:
        has_exited = False
        while deadline is None or time.monotonic() < deadline:
            try:
                message = self._inbox.get(timeout=_POLL)
            except queue.Empty:
                # A child of its own may hold the pipe open after it has gone.
                if not has_exited:
                    has_exited = self.process.poll() is not None
                    continue
                message = None
            if not isinstance(message, tuple):
                raise self._give_up(message or self._cause_of_death())
            yield message

    def _cause_of_death(self) -> ProgramError:
        self._finalizer()
        self._relay.join(1.0)
        status = self.process.returncode
        how = f"was ended by signal {-status}" if status and status < 0 else f"has ended with status {status}"
        return ProgramError(f"it {how}\n{''.join(self._last_lines)}".strip())

    def _give_up(self, error: ProgramError) -> ProgramError:
        self._ending = self._ending or type(error)(f"{self.command[0]}: {error}")
        self.process.kill()
        self._finalizer()
        return type(self._ending)(*self._ending.args)
