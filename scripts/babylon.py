"""Independent judges: Babylon.js without a window, and the Khronos validator. Needs Node.js."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from blenders import PROJECT

FOLDER = PROJECT / "build" / "babylon"
PACKAGES = ["@babylonjs/core@9.33.1", "@babylonjs/loaders@9.33.1", "esbuild"]
PACKAGES += ["gltf-validator@2.0.0-dev.3.10", "editor-core@npm:@babylonjs/core@9.37.1"]
PACKAGES += ["@babylonjs/havok@1.3.14"]
NPM = shutil.which("npm") or "npm"
VALIDATE = """
const { validateBytes } = require("gltf-validator");
const check = (path) => validateBytes(new Uint8Array(require("fs").readFileSync(path)));
Promise.all(process.argv.slice(1).map(check)).then((all) => console.log(JSON.stringify(all)));
"""


def play(
    paths: Iterable[Path], frames: int, strict: bool = True, **script: Any
) -> list[dict[str, Any]]:
    """For each file an `error`, or the milliseconds in `total` and the `times` of its frames.

    `inputs` lists (frame that it follows, "select" or "hover", node). `probes` has, by frame, the
    pointers and `var:N` keys whose `values` to report. The key `shown:N` says whether each
    primitive of node N is drawn, and `vertices:N` gives the first one's positions in the world.
    `hit:X,Y` gives the node that a ray down the Z axis picks, or -1, and `delays` the length of
    Babylon's list of delays. Once that passes `most_delays`, the result is `too_many_delays`.
    """
    jobs = [{"path": str(path), "frames": frames, "strict": strict, **script} for path in paths]
    return play_each(jobs)


def play_each(jobs: list[dict[str, Any]], seconds: float | None = None) -> list[dict[str, Any]]:
    """Play files with scripts of their own. A job has a `path`, and the arguments of `play`."""
    return _run("babylon.mjs", jobs, seconds)


def play_editor_graphs(jobs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each job has a `graph`, a `scene`, `frames` and `inputs`; see babylon_editor.mjs."""
    return _run("babylon_editor.mjs", jobs)


def play_on_gltf(jobs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each job has a `graph`, the JSON of a `gltf`, and `frames`; see babylon_pointers.mjs."""
    return _run("babylon_pointers.mjs", jobs)


def _run(
    script: str, jobs: list[dict[str, Any]], seconds: float | None = None
) -> list[dict[str, Any]]:
    command, given = ["node", str(_bundle(script))], json.dumps(jobs).encode()
    printed = subprocess.check_output(command, input=given, timeout=seconds)
    results: list[dict[str, Any]] = json.loads(printed)
    return results


def validator_errors(paths: Iterable[Path]) -> list[list[dict[str, Any]]]:
    """For each .glb, the errors that the Khronos validator finds."""
    printed = subprocess.check_output(["node", "-e", VALIDATE, *paths], cwd=_installed())
    reports = (each["issues"]["messages"] for each in json.loads(printed))
    return [[each for each in messages if each["severity"] == 0] for messages in reports]


@cache
def _installed() -> Path:
    if not (FOLDER / "node_modules" / "@babylonjs" / "havok").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run([NPM, "install", "--silent", "--prefix", FOLDER, *PACKAGES], check=True)
    return FOLDER


@cache
def _bundle(script: str) -> Path:
    """The file is replaced in one go, since another process may be running it."""
    options = ["--bundle", "--platform=node", "--format=esm", "--log-level=error"]
    draft, source = _installed() / f"{os.getpid()}.mjs", (PROJECT / "scripts" / script).read_bytes()
    command = [NPM, "exec", "--", "esbuild", *options, f"--outfile={draft}"]
    subprocess.run(command, cwd=FOLDER, input=source, check=True)
    return draft.replace(FOLDER / f"bundled_{script}")
