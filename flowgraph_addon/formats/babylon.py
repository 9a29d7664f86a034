"""Babylon.js graphs in Blender: their coordinates, what they can click, and their sounds."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ...core.formats.babylon.format import BabylonFormat
from ...core.formats.babylon.identity import EXTENSION
from ...core.formats.gltf.document import Json, dig
from ...core.graph import Graph
from ...core.scene.model import NODES
from ...core.scene_usage import ANY, used
from ..compiling.format_adapter import FormatAdapter
from ..compiling.scene_mapper import SceneMapper
from ..playback.sounds import decode
from .scene_metadata import describe_own_objects, join_meshes

if TYPE_CHECKING:
    from aud import Sound

PHYSICS_BLOCK = re.compile("Physics|ApplyForce|ApplyImpulse|(Linear|Angular)Velocity")


class BabylonAdapter(FormatAdapter):
    """What Blender does differently for a Babylon.js flow graph."""

    format = BabylonFormat()

    def prepare_attached(self, root: Json) -> Json:
        from ...core.formats.babylon.scene import COORDINATES, MIRRORED, OWN
        from ...core.formats.babylon.sounds import SECONDS

        embedded = root["extensions"][EXTENSION]
        for entry, sound in _decoded_sounds(root):
            entry[SECONDS] = sound.length / sound.specs[0]
        if dig(embedded, COORDINATES) != OWN:
            return {}
        embedded[COORDINATES] = MIRRORED
        return {"lighting": "COMPAT"}  # Without a glTF scene, an intensity has no unit.

    def uses_bodies(self, graph: Graph) -> bool:
        return any(PHYSICS_BLOCK.search(each.op) for each in graph.nodes)

    def describe_scene(self, mapper: SceneMapper) -> None:
        graphs = filter(None, mapper.document.imported.graphs)
        if any(f"{NODES}/{ANY}" in used(graph, "clicks") for graph in graphs):
            join_meshes(mapper)
        describe_own_objects(mapper)

    def sounds(self, root: Json) -> Mapping[str, "Sound"]:
        return {entry["name"]: sound for entry, sound in _decoded_sounds(root)}


def _decoded_sounds(root: Json) -> Iterator[tuple[Json, "Sound"]]:
    """Yield each entry of a document's sounds that Blender can read, with its samples."""
    from ...core.formats.babylon.sounds import clip_of, entries

    source = dig(root, f"extensions/{EXTENSION}/flowGraph")
    for entry in entries(source) if isinstance(source, dict) else ():
        if (sound := decode(clip_of(entry).data)) is not None:
            yield entry, sound
