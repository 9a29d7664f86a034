"""The cache of what the scripts fetch, and downloading into it with pip."""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "flowgraph"


class UnavailableError(Exception):
    pass


@contextmanager
def fetching(what: str, folder: Path) -> Iterator[Path]:
    """An empty folder to fill. It gets its final name only when that has succeeded."""
    print(f"Fetching {what} into {folder}", file=sys.stderr, flush=True)
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    yield partial
    partial.rename(folder)


@contextmanager
def downloaded_wheels(*requests: list[str]) -> Iterator[list[Path]]:
    """Run `pip download` with each list of arguments. The wheels are deleted afterwards."""
    with tempfile.TemporaryDirectory() as tools:
        venv.create(tools, with_pip=True)
        pip = Path(tools, "Scripts" if os.name == "nt" else "bin", "pip")
        command = [str(pip), "download", "--quiet", "--disable-pip-version-check"]
        command += ["--only-binary=:all:", f"--dest={tools}"]
        for arguments in requests:
            subprocess.run([*command, *arguments], check=True)
        yield list(Path(tools).glob("*.whl"))
