"""Checks many files in worker processes, so that one that hangs or crashes costs only itself.

A worker is the command itself, which lets it be Blender. It is told of files on its standard input
and leaves each result in a folder, where that waits on disk until its turn comes.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..diagnostics import Diagnostic
from .results import Result, result

FILES_A_WORKER = 500
"""How many files a worker checks before it is replaced, so that nothing piles up in it."""
START_UP_SECONDS = 120.0


def serve(folder: str, check: Callable[..., Result]) -> None:
    """Be a worker, until standard input ends. `check` takes a path and that file's arguments."""
    Path(folder, f"ready {sys.stdin.readline().strip()}").touch()
    for line in sys.stdin:
        number, path, arguments = json.loads(line)
        _write_result(Path(folder), number, check(path, *arguments))


def check_all(
    files: Sequence[str],
    command: Sequence[str],
    jobs: int,
    timeout: float,
    arguments: Callable[[str], Sequence[object]] = lambda _: (),
) -> Iterator[Result]:
    """Yield the files' results in order. `command` starts a worker, given a folder to write to.

    `arguments` gives, as JSON, what the worker needs to know about a file besides its path.
    """
    # On Windows a worker that was just ended may still hold its file of errors.
    with tempfile.TemporaryDirectory(prefix="flowgraph-", ignore_cleanup_errors=True) as name:
        folder, waiting = Path(name), iter(enumerate(files))
        workers = [_Worker(command, folder, timeout, slot) for slot in range(min(jobs, len(files)))]
        try:
            for number in range(len(files)):
                path = folder / str(number)
                while True:
                    for worker in workers:
                        if worker.is_free() and (task := next(waiting, None)):
                            worker.give(*task, arguments(task[1]))
                    if path.exists() and all(worker.number != number for worker in workers):
                        break
                    time.sleep(0.001)
                yield json.loads(path.read_bytes())
                path.unlink()
        finally:
            for worker in workers:
                worker.end()


def _write_result(folder: Path, number: int, found: Result) -> None:
    """Write a file's result into the folder, all at once."""
    partial = folder / f"{number}.partial"
    partial.write_text(json.dumps(found))
    partial.replace(folder / str(number))


class _Worker:
    """One worker process, which is started again after a crash or a timeout."""

    def __init__(self, command: Sequence[str], folder: Path, timeout: float, slot: int) -> None:
        self._command, self._folder, self._timeout, self._slot = command, folder, timeout, slot
        self._ready, self._errors = folder / f"ready {slot}", folder / f"errors {slot}"
        self._process: subprocess.Popen[bytes] | None = None
        self.number: int | None = None
        self._path, self._served, self._deadline, self._is_starting = "", 0, 0.0, False

    def give(self, number: int, path: str, arguments: Sequence[object]) -> None:
        """Send the worker a file to check, starting its process if need be."""
        lines = f"{json.dumps([number, path, arguments])}\n"
        if self._process is None:
            self._ready.unlink(missing_ok=True)
            with self._errors.open("wb") as errors:
                self._process = subprocess.Popen(
                    [*self._command, str(self._folder)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=errors,
                    bufsize=0,
                )
            lines, self._served, self._is_starting = f"{self._slot}\n{lines}", 0, True
        self.number, self._path, self._served = number, path, self._served + 1
        self._deadline = time.monotonic() + (
            START_UP_SECONDS if self._is_starting else self._timeout
        )
        with suppress(OSError):  # It has died, which is_free will find.
            assert self._process.stdin
            self._process.stdin.write(lines.encode())

    def is_free(self) -> bool:
        """Whether the worker can take a file. This also records a crash or a timeout."""
        if self.number is None or self._process is None:
            return True
        if self._is_starting and self._ready.exists():
            self._is_starting, self._deadline = False, time.monotonic() + self._timeout
        status = self._process.poll()
        if (self._folder / str(self.number)).exists():
            if status is not None or self._served >= FILES_A_WORKER:
                self.end()
        elif status is not None:
            last_line = self._errors.read_text(errors="replace").strip().rpartition("\n")[2][:300]
            self._fail("crash", f"The check ended with status {status}. {last_line}".strip())
        elif time.monotonic() > self._deadline:
            self._fail("timeout", f"The check took more than {self._timeout:g} seconds.")
        else:
            return False
        self.number = None
        return True

    def end(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None

    def _fail(self, code: str, message: str) -> None:
        self.end()
        assert self.number is not None
        _write_result(
            self._folder, self.number, result(self._path, Diagnostic(code, "error", message))
        )
