"""Tells the core where Blender's importer has its Draco decoder, which colliders may need."""

import os
from contextlib import ExitStack, suppress
from importlib import import_module

from ...core.formats.gltf.document import DRACO_LIBRARY

FINDERS = {
    "library": ("bf_intern_draco_bridge", "Draco"),
    "draco": (),
    "gltf2_io_draco_compression_extension": (),
}
"""The importer's module that has `dll_path`, with its arguments, from the newest Blender down."""


def register(undo: ExitStack) -> None:
    """Name the library in the environment, unless one is named there. Some builds have none."""
    for name, arguments in FINDERS.items():
        with suppress(ImportError, AttributeError, TypeError):
            path = import_module(f"io_scene_gltf2.io.com.{name}").dll_path(*arguments)
            if path.is_file() and DRACO_LIBRARY not in os.environ:
                os.environ[DRACO_LIBRARY] = str(path.resolve())
                undo.callback(os.environ.pop, DRACO_LIBRARY, None)
