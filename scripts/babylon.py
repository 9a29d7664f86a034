"""Independent judges: Babylon.js without a window, and the Khronos validator. Needs Node.js."""

import json
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from blenders import PROJECT

FOLDER = PROJECT / "build" / "babylon"
PACKAGES = ["@babylonjs/core@9.33.1", "@babylonjs/loaders@9.33.1", "esbuild"]
PACKAGES += ["gltf-validator@2.0.0-dev.3.10"]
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
    pointers and `var:N` keys whose `values` to report.
    """
    jobs = [{"path": str(path), "frames": frames, "strict": strict, **script} for path in paths]
    printed = subprocess.check_output(["node", _bundle()], input=json.dumps(jobs), text=True)
    results: list[dict[str, Any]] = json.loads(printed)
    return results


def validator_errors(paths: Iterable[Path]) -> list[list[dict[str, Any]]]:
    """For each .glb, the errors that the Khronos validator finds."""
    printed = subprocess.check_output(["node", "-e", VALIDATE, *paths], cwd=_bundle().parent)
    reports = (each["issues"]["messages"] for each in json.loads(printed))
    return [[each for each in messages if each["severity"] == 0] for messages in reports]


@cache
def _bundle() -> Path:
    npm = shutil.which("npm") or "npm"
    if not (FOLDER / "node_modules" / "gltf-validator").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run([npm, "install", "--silent", "--prefix", FOLDER, *PACKAGES], check=True)
    shutil.copy(PROJECT / "scripts" / "babylon.mjs", FOLDER)
    options = ["--bundle", "--platform=node", "--format=esm", "--log-level=error"]
    command = [npm, "exec", "--", "esbuild", "babylon.mjs", *options, "--outfile=bundle.mjs"]
    subprocess.run(command, cwd=FOLDER, check=True)
    return FOLDER / "bundle.mjs"
