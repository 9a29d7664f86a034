"""The vertices from which a polygon's outline is made."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ...diagnostics import error, misfit
from ...scene.model import SceneModel
from ...values import Vector, as_int
from ..gltf.accessors import Accessors
from ..gltf.bounds import is_point
from ..gltf.document import Document, dig, index_into
from ..gltf.read_only_properties import value_at
from .outlines import outermost, projection

VERTICES = "flowgraphVertices"
"""The key for some of a mesh's vertices, on a node whose geometry is not in the document."""


def vertices_of(
    document: Document, scene: SceneModel, nodes: Iterable[int]
) -> dict[int, tuple[Vector, ...]]:
    """Return each node's outermost vertices, as it is first seen from the front.

    A node without geometry has none. Raises FlowgraphError.
    """
    root, accessors = document.json, cache(lambda: Accessors(document))

    @cache
    def of_mesh(mesh: int | None) -> NDArray[np.floating]:
        found, at = [np.empty((0, 3))], f"/meshes/{mesh}/primitives"
        parts = value_at(root, at)
        for part in parts if isinstance(parts, list) else ():
            if (given := dig(part, "attributes/POSITION")) is not None:
                found.append(accessors().floats(index_into(len(accessors().json), given, at)))
        return np.concatenate([each for each in found if each.shape[1:] == (3,)])

    def of_node(index: int) -> tuple[Vector, ...]:
        given = root["nodes"][index].get(VERTICES)
        if given is None:
            points = of_mesh(as_int(root["nodes"][index].get("mesh")))
        elif isinstance(given, list) and all(map(is_point, given)):
            points = np.array(given, float).reshape(-1, 3)
        else:
            at = f"/nodes/{index}/{VERTICES}"
            raise error("bad-level", misfit("an array of points", given), at)
        _, axes = projection(scene.matrices.world(index, scene.initial))
        return tuple(map(tuple, outermost(points, axes).tolist()))

    return {index: of_node(index) for index in sorted(nodes)}
