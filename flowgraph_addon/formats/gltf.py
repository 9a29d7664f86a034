"""KHR_interactivity graphs need little beyond what the add-on does for every format."""

from ...core.formats.gltf.properties import PHYSICS, SHAPES
from ...core.formats.gltf_format import GltfFormat
from ...core.graph import Graph
from ...core.ops import REGISTRY
from ...core.scene_usage import used
from ..compiling.format_adapter import FormatAdapter


class GltfAdapter(FormatAdapter):
    """The adapter for KHR_interactivity."""

    format = GltfFormat()

    def uses_bodies(self, graph: Graph) -> bool:
        operations = map(REGISTRY.get, {each.op for each in graph.nodes})
        return any(each and each.extension == PHYSICS for each in operations) or any(
            PHYSICS in each or SHAPES in each for each in used(graph, "names")
        )
