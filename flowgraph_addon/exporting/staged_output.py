"""Keeps what the exporter writes away from the user's files, since a hook cannot cancel it."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import bpy

from .stock import Settings

FOLDER, TEXTURES, FILE = "gltf_filedirectory", "gltf_texturedirectory", "gltf_filepath"


class StagedOutput:
    """From now on, the exporter and other add-ons write into Blender's temporary folder."""

    def __init__(self, settings: Settings) -> None:
        # Blender 5.2 has fixed each image's relative path by now, so the way to them stays.
        way = Path()
        with suppress(ValueError):  # There is none to another drive.
            way = Path(os.path.relpath(settings[TEXTURES], settings[FOLDER]))
        self._root = Path(tempfile.mkdtemp(prefix="flowgraph", dir=bpy.app.tempdir))
        self._folder = self._root.joinpath(*["below"] * way.parts.count(os.pardir))
        self._folder.mkdir(parents=True, exist_ok=True)
        diverted = {
            FOLDER: f"{self._folder}/",
            TEXTURES: os.path.normpath(self._folder / way),
            FILE: str(self._folder / Path(settings[FILE]).name),
        }
        self._settings, self._own = settings, {key: settings[key] for key in diverted}
        settings.update(diverted)

    def accept(self) -> None:
        """Put all that has been written where it belongs. The rest is written there too."""
        Path(self._own[FOLDER]).mkdir(parents=True, exist_ok=True)
        for held in filter(Path.is_file, self._root.rglob("*")):
            place = Path(self._own[FOLDER], os.path.relpath(held, self._folder))
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(held, place)
        shutil.rmtree(self._root)
        self._settings.update(self._own)

    def discard(self) -> None:
        """Delete all that has been written. The file, which is still to come, goes nowhere."""
        shutil.rmtree(self._root, ignore_errors=True)
        self._settings.update(self._own | {FILE: os.devnull, "gltf_format": "GLTF_EMBEDDED"})
