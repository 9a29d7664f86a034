"""Lists the ready-made behaviours in the Asset Browser for as long as the add-on is enabled."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy
from bpy.types import AssetRepresentation, UserAssetLibrary

from ..nodes.typed_api import given
from .ready_made import LIBRARY

NAME = "Flowgraph"
FOLDER = Path(__file__).with_name("assets")
FILE = FOLDER / "behaviours.blend"
"""scripts/make_library.py writes it."""


def kind_of(asset: AssetRepresentation) -> str | None:
    """Return the `kind` of an asset, if it is one of the ready-made behaviours."""
    kinds = (kind for kind, each in LIBRARY.items() if each.tree_name == asset.name)
    return next(kinds, None) if Path(asset.full_library_path).resolve() == FILE.resolve() else None


def register(undo: ExitStack) -> None:
    _remove()
    with _libraries() as libraries:
        libraries.new(name=NAME, directory=str(FOLDER))
    undo.callback(_remove)


def _is_ours(library: UserAssetLibrary) -> bool:
    """Saved preferences may name the folder of another installation."""
    return Path(library.path).parts[-3:] == FOLDER.parts[-3:]  # type: ignore[attr-defined]


def _remove() -> None:
    with _libraries() as libraries:
        for each in reversed(list(filter(_is_ours, libraries))):
            libraries.remove(each)


@contextmanager
def _libraries() -> Iterator[bpy.types.AssetLibraryCollection]:
    """Give the list of asset libraries, to change without making the preferences unsaved."""
    preferences = given(bpy.context.preferences)
    was_dirty = preferences.is_dirty
    yield given(preferences.filepaths).asset_libraries
    preferences.is_dirty = was_dirty
