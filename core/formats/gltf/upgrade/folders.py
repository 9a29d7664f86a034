"""Copies a folder, and finds the files in it that can be upgraded."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from ....diagnostics import Diagnostic, FlowgraphError
from ..bare_graph import FILE_MARK, is_bare
from ..document import open_container
from .saving import copy_file

HEAD = 1 << 20
"""How many bytes of a JSON file are searched for the signs of a graph."""


def copy_folder(source: Path, target: Path) -> list[Diagnostic]:
    """Copy all that a folder holds, and return an error for each thing that could not be."""
    faults: list[Diagnostic] = []

    def fail(path: str | Path, why: OSError) -> None:
        message = f"{path} cannot be copied: {why.strerror or why}."
        faults.append(Diagnostic("unwritable", "error", message))

    for at, folders, files in os.walk(source, onerror=lambda why: fail(why.filename, why)):
        links = [name for name in folders if Path(at, name).is_symlink()]
        for path in (Path(at), *(Path(at, name) for name in sorted([*files, *links]))):
            try:
                _copy(path, target / path.relative_to(source), is_folder=path == Path(at))
            except OSError as why:
                fail(path, why)
    return faults


def _copy(path: Path, copy: Path, is_folder: bool) -> None:
    if is_folder:
        copy.mkdir(parents=True, exist_ok=True)
    elif path.is_file():
        copy_file(path, copy)
        shutil.copymode(path, copy)
    elif not path.is_symlink():
        raise OSError("it is not a regular file")
    elif not copy.is_symlink():
        copy.symlink_to(os.path.realpath(path), target_is_directory=True)


def upgradable_files(folder: Path) -> Iterator[Path]:
    """Yield the .glb and .gltf files in and below a folder, and its glTF graphs in JSON."""
    paths = sorted(Path(at, name) for at, _, names in os.walk(folder) for name in names)
    for path in filter(Path.is_file, paths):
        suffix = path.suffix.lower()
        if suffix in (".glb", ".gltf") or (suffix == ".json" and _is_graph(path)):
            yield path


def _is_graph(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            is_marked = re.search(FILE_MARK, file.read(HEAD).replace(b"\0", b""))
        return bool(is_marked) and is_bare(open_container(path))
    except (OSError, FlowgraphError):
        return True  # So that it is reported.
