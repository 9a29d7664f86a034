"""Opens Flowgraph's pages in headless Chromium, and gives them real input. Needs Node.js.

    with browser.launch() as chromium:
        page = chromium.open(path)
        page.look((0, 0, 10), (0, 0, 0))
        page.click((1, 0, 0))
        page.step(60)
        translation, shown = page.read("/nodes/0/translation", "shown:2")

Points are in glTF's world. Requests for the engine are answered from its npm packages, and any
other is refused and listed in `Page.errors`.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal

import babylon
from blenders import PROJECT

FOLDER = PROJECT / "build" / "browser"
VERSION = babylon.PACKAGES[0].rpartition("@")[2]
PACKAGES = [f"{name}@{VERSION}" for name in ("babylonjs", "@babylonjs/core", "@babylonjs/loaders")]
PACKAGES += ["playwright-core@1.66.1"]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
IS_AVAILABLE = bool(CHROMIUM and shutil.which("npm"))

Point = Sequence[float]
Fault = Literal["offline", "altered engine", "altered loader", "no WebGL"]


class BrowserError(Exception):
    """The browser could not do what it was asked."""


class Page:
    """The page that is open. Its time stands still, but for `step`."""

    def __init__(self, chromium: "Chromium") -> None:
        self._send = chromium.send

    def step(self, frames: int = 1) -> None:
        """Play some frames of 1/60 s each."""
        self._send("step", frames)

    def look(self, position: Point, target: Point = (0, 0, 0)) -> None:
        """Put the camera at a position, upright and turned to a target."""
        self._send("look", list(position), list(target))

    def hover(self, point: Point | None) -> None:
        """Move the mouse to where a point is seen, or for None out of the page."""
        self._send("hover", None if point is None else list(point))

    def click(self, point: Point) -> None:
        """Move the mouse to where a point is seen, and click. It stays there, and so hovers too."""
        self._send("click", list(point))

    def tap(self, point: Point) -> None:
        """Touch the screen where a point is seen. The page must be opened with `touch`."""
        self._send("tap", list(point))

    def drag(self, point: Point, *offsets: tuple[int, int]) -> None:
        """Press where a point is seen, move to some offsets from there in pixels, and release."""
        self._send("drag", list(point), offsets)

    def pinch(self, before: int, after: int) -> None:
        """Move two fingers from one distance in pixels to another."""
        self._send("pinch", before, after)

    def scroll(self, pixels: int) -> None:
        """Turn the mouse's wheel."""
        self._send("scroll", pixels)

    def resize(self, width: int, height: int) -> None:
        """Give the window another size. The page follows with its next frame."""
        self._send("resize", width, height)

    def read(self, *keys: str) -> list[list[Any]]:
        """Return a list for each pointer, `var:N`, `shown:N` or `vertices:N`, as `babylon.play`."""
        values: list[list[Any]] = self._send("read", keys)
        return values

    def evaluate(self, expression: str) -> Any:
        """Return the value of some JavaScript. `flowgraph` has the `scene`, `view` and `gltf`."""
        return self._send("evaluate", expression)

    def screenshot(self, path: Path) -> None:
        """Save a PNG. No time passes."""
        self._send("screenshot", str(path))

    @property
    def cursor(self) -> str:
        """The CSS cursor: "pointer" is the hand."""
        return str(self.evaluate("getComputedStyle(document.querySelector('canvas')).cursor"))

    @property
    def message(self) -> str:
        """The words that the page shows instead of the model, or "" while it plays."""
        shown = "[...document.querySelectorAll('#status p')].filter((p) => p.checkVisibility())"
        return str(self.evaluate(f"{shown}.map((p) => p.innerText).join(' ')")).strip()

    @property
    def errors(self) -> list[str]:
        """The console's and WebGL's errors, uncaught exceptions, and requests for other files."""
        return list(self._send("errors"))


class Chromium:
    """A running browser, with one page at a time."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def open(
        self,
        path: Path,
        size: tuple[int, int] = (960, 640),
        touch: bool = False,
        fault: Fault | None = None,
    ) -> Page:
        """Open a page from disk in place of the last, and play its frame 0 unless it fails."""
        self.send("open", path.absolute().as_uri(), size, touch, fault)
        return Page(self)

    def send(self, command: str, *arguments: object) -> Any:
        """Run a command of browser.mjs, and return its result. Raises BrowserError."""
        assert self._process.stdin and self._process.stdout
        print(json.dumps([command, *arguments]), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline() or '{"error": "The browser has quit."}')
        if "error" in answer:
            raise BrowserError(answer["error"])
        return answer.get("value")


@contextmanager
def launch() -> Iterator[Chromium]:
    """Start Chromium, with WebGL in software."""
    script = shutil.copy(PROJECT / "scripts" / "browser.mjs", installed())
    command, pipe = ["node", str(script), CHROMIUM or "chromium"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        yield Chromium(process)


@cache
def installed() -> Path:
    """Return the folder that has the npm packages in its `node_modules`."""
    record, wanted = FOLDER / "installed.txt", "\n".join(PACKAGES)
    if not record.exists() or record.read_text() != wanted:
        FOLDER.mkdir(parents=True, exist_ok=True)
        options = ["--silent", "--ignore-scripts", "--prefix", str(FOLDER)]
        subprocess.run([babylon.NPM, "install", *options, *PACKAGES], check=True)
        record.write_text(wanted)
    return FOLDER
