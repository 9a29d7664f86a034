"""What the add-on does differently for each file format. `formats/` has one adapter for each."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Protocol

import bpy

from ...core.formats.gltf.document import Json
from ...core.formats.interface import Format
from ...core.graph import FormatTraits, Graph
from ...core.runtime.state import State
from ...core.values import Vector
from ..bindings.authored_values import Override
from ..nodes.typed_api import Status
from .scene_mapper import SceneMapper
from .screen_shapes import ScreenPicture


class SpawnedPose(Protocol):
    """An object that a graph has made during play, in the asset's glTF space."""

    @property
    def id(self) -> int: ...
    @property
    def template(self) -> int:
        """The node that it looks like."""

    @property
    def translation(self) -> Vector: ...
    @property
    def rotation(self) -> Vector: ...
    @property
    def scale(self) -> Vector: ...


class ShownLook(Protocol):
    """What a graph has done to the appearance of one object."""

    @property
    def colour(self) -> Vector:
        """The factors on red, green, blue and alpha."""

    @property
    def blending(self) -> int:
        """A `BlendMode`."""


class FlatView(Protocol):
    """A rectangle of an asset's XY plane, which a game's own camera shows."""

    @property
    def centre(self) -> tuple[float, float]: ...
    @property
    def size(self) -> tuple[float, float]: ...
    @property
    def angle(self) -> float:
        """How far it is turned, in degrees clockwise."""


class FormatAdapter:
    """Defining a subclass adds its format to the add-on. The defaults do nothing special."""

    format: ClassVar[Format]
    is_imported = True
    """Whether File > Import takes the graphs that a glTF file has in this format."""
    reports_missing_objects = True
    """Whether its graphs name particular objects, so that a deleted one is worth a warning."""
    second_asset_refusal = ""
    """If a scene can play only one asset of this format, what is said about another."""
    restart_event: str | None = None
    """The event that restarts a graph, where that keeps some of its state."""
    plays_in_a_plane = False
    """Whether the mouse points into the asset's XY plane, instead of at surfaces."""
    _known: ClassVar[dict[FormatTraits, "FormatAdapter"]] = {}

    def __init_subclass__(cls) -> None:
        FormatAdapter._known[cls.format.traits] = cls()

    @classmethod
    def of(cls, traits: FormatTraits) -> "FormatAdapter":
        return cls._known[traits]

    @classmethod
    def every(cls) -> list["FormatAdapter"]:
        return list(cls._known.values())

    def attach_itself(
        self, operator: bpy.types.Operator, context: bpy.types.Context, path: Path
    ) -> "Status | None":
        """Do Attach Graph's work and return its result, or None to have the graph bound by name."""
        return None

    def prepare_attached(self, root: Json) -> Json:
        """Adjust a document that is about to be attached, and return settings for its layout."""
        return {}

    def uses_bodies(self, graph: Graph) -> bool:
        """Whether a graph needs the rigid bodies of Blender's scene."""
        return False

    def describe_scene(self, mapper: SceneMapper) -> None:
        """Add to a program's document what else its graphs have to know about the scene."""

    def spawned(self, state: State) -> Iterable[SpawnedPose]:
        """Return the objects that a run has made, and not yet removed."""
        return ()

    def nodes_with_looks(self, graph: Graph) -> Mapping[int, bool]:
        """Return the nodes that a graph may tint or fade, each with whether it may also blend."""
        return {}

    def looks(self, state: State) -> Mapping[int, ShownLook]:
        """Return the looks that a run has changed, by a node's index or a spawned object's id."""
        return {}

    def hides_cursor(self, state: State) -> bool:
        """Whether a run has hidden the mouse's cursor."""
        return False

    def revealing(self, scene: bpy.types.Scene) -> Iterable[Override]:
        """Return the changes that bring in what the user has hidden, and the graphs need."""
        return ()

    def fingerprint(self, scene: bpy.types.Scene) -> object:
        """Return what changes with the format's own settings on a scene's data."""
        return None

    def saves_path(self, scene: bpy.types.Scene) -> Path | None:
        """Return the file in which Play keeps the graph's saved values, if it has any."""
        return None

    def overlay(self, state: State) -> object:
        """Return what the format draws over viewports, to tell when that changes, or None."""
        return None

    def picture(self, state: State) -> ScreenPicture | None:
        """Return the overlay as shapes, for a render. It may be asked from the render's thread."""
        return None

    def view(self, state: State) -> FlatView | None:
        """Return what viewports are to show. It is asked only while there is an overlay."""
        return None

    def overlay_event(
        self, state: State, area: bpy.types.Area, region: bpy.types.Region, mouse: tuple[int, int]
    ) -> str | None:
        """Return the event that the overlay sends for a click at a position in the window."""
        return None

    def clear_copy(self, copy: bpy.types.Object) -> None:
        """Take the format's own settings off a copy of an object, which only shows a spawn."""

    def sounds(self, root: Json) -> Mapping[str, Any]:
        """Return a document's sounds by name, as objects of Blender's `aud` module."""
        return {}


def adapters_of(formats: Iterable[FormatTraits]) -> Iterator[FormatAdapter]:
    """Yield the adapter of each format once."""
    return map(FormatAdapter.of, dict.fromkeys(formats))
