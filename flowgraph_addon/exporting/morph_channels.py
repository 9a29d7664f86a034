"""Orders the weights in the exporter's own animations as the join will order the morph targets."""

from collections.abc import Iterable
from copy import copy
from typing import Any

import numpy as np

from . import stock
from .exported_scene import ExportedScene
from .program_export import ProgramExport


def arrange(animations: list[Any], programs: Iterable[ProgramExport], scene: ExportedScene) -> None:
    """Follow the order of the first graph that counts on one, in each mesh."""
    orders: dict[int, list[str | None]] = {}
    for place, wanted in (pair for each in programs for pair in each.morph_orders()):
        if (node := scene.nodes.get(place)) and node.mesh:
            orders.setdefault(id(node.mesh), wanted)
    for animation in animations if orders else ():
        for channel in (each for each in animation.channels if each.target.path == "weights"):
            mesh, sampler = channel.target.node.mesh, animation.samplers[channel.sampler]
            present = (mesh.extras or {}).get("targetNames")
            if present and (wanted := orders.get(id(mesh), present)) != present:
                animation.samplers[channel.sampler] = sampler = copy(sampler)
                sampler.output = _reordered(sampler.output, present, wanted)


def _reordered(accessor: Any, present: list[str], wanted: list[str | None]) -> object:
    weights = np.frombuffer(accessor.buffer_view.data, np.float32).reshape(-1, len(present))
    columns, zeros = dict(zip(present, weights.T, strict=True)), np.zeros_like(weights[:, 0])
    weights = np.stack([columns.get(name or "", zeros) for name in wanted], axis=1)
    accessor = copy(accessor)
    accessor.buffer_view, accessor.count = stock.binary(weights.tobytes()), weights.size
    return accessor
