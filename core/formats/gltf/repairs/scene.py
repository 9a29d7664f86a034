"""Repairs to scene nodes that an older graph writes to, as viewers of its day allowed."""

from ....graph import Graph
from ....maths.matrix import decompose
from ....scene_usage import written_pointers
from ....values import FLOAT4X4
from ..object_model import file_value
from ..properties import FLAGS, TRS
from ..read_only_properties import DocumentStructure
from .log import RepairLog


def repair_scene(graph: Graph, structure: DocumentStructure, log: RepairLog) -> None:
    """Give scene nodes the flag extensions, or the rotation and scale, that the graph writes."""
    written = written_pointers(graph)
    unlisted = {
        flag: extension
        for flag, extension in FLAGS.items()
        if not structure.uses(extension) and any(each.endswith(f"/{flag}") for each in written)
    }
    for index, node in enumerate(structure.nodes):
        pointer = f"/nodes/{index}"
        for flag, extension in unlisted.items():
            if f"{pointer}/extensions/{extension}/{flag}" in written:
                extensions = node.setdefault("extensions", {})
                if isinstance(extensions, dict) and extension not in extensions:
                    extensions[extension] = {}
                    log.note("node-extension", pointer)
        if "matrix" in node and any(f"{pointer}/{key}" in written for key in ("rotation", "scale")):
            matrix = file_value(FLOAT4X4, node.pop("matrix"), f"{pointer}/matrix")
            node.update(zip(TRS, map(list, decompose(matrix)), strict=True))
            log.note("node-matrix", f"{pointer}/matrix")
