"""Finds the node under a ray: through what is unselectable, and onto what is invisible."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..bindings.fields import GONE
from .running_asset import RunningAsset

MANY = 50
"""With more meshes, it pays to rule most of them out at once."""
MARGIN = 1e-4


class Hit(NamedTuple):
    distance: float
    running: RunningAsset
    node: int
    point: Any
    """In Blender's world."""


def cast(assets: Iterable[RunningAsset], depsgraph: Any, origin: Any, direction: Any) -> list[Hit]:
    """Every node that the ray meets as it is now posed, nearest first."""
    hits = []
    for running in assets:
        bound = running.sync.bound
        missed = _missed(bound.collection, origin, direction) if len(bound.meshes) > MANY else ()
        for index, each in sorted(
            map(bound.meshes.__getitem__, bound.meshes.keys() - missed), key=itemgetter(0)
        ):
            if point := _meet(each, depsgraph, origin, direction):
                hits.append(Hit((point - origin).length, running, index, point))
    return sorted(hits, key=lambda hit: hit.distance)


def first(hits: Iterable[Hit], flag: str) -> Hit | None:
    """The nearest hit that is selectable, or hoverable."""
    for hit in hits:
        if hit.running.player.scene.allows(flag, hit.node, hit.running.player.state.slots):
            return hit
    return None


def _missed(collection: Any, origin: Any, direction: Any) -> list[int]:
    """The ids of the objects whose bounds the ray passes by."""
    try:
        objects = collection.all_objects
    except GONE:
        return []
    count = len(objects)
    ids = np.empty(count, np.int32)
    matrices, corners = np.empty((count, 4, 4), np.float32), np.empty((count, 8, 3), np.float32)
    for name, array in (("session_uid", ids), ("matrix_world", matrices), ("bound_box", corners)):
        objects.foreach_get(name, array.ravel())
    # With the objects along the last axis, each operation is one long loop.
    columns, low, high = (
        each.astype(float, order="C")
        for each in (matrices.transpose(1, 2, 0), corners[:, 0].T, corners[:, 6].T)
    )
    axes, start, heading = (
        columns[:3, :3],
        np.reshape(origin[:], (3, 1)),
        np.reshape(direction[:], (3, 1)),
    )
    with np.errstate(all="ignore"):
        middle = (axes * (low + high)[:, None]).sum(0) / 2 + columns[3, :3] - start
        reach = (abs(axes) * (high - low)[:, None]).sum(0) / 2
        reach += MARGIN * (abs(middle) + abs(start) + reach + 1)
        first, last = (middle - reach) / heading, (middle + reach) / heading
        enters, leaves = np.minimum(first, last).max(0), np.maximum(first, last).min(0)
    found: list[int] = ids[(enters > leaves) | (leaves < 0)].tolist()
    return found


def _meet(each: Any, depsgraph: Any, origin: Any, direction: Any) -> Any:
    try:
        posed = each.evaluated_get(depsgraph)
        if not posed.is_evaluated:  # Deleted, or disabled in viewports.
            return None
        world = posed.matrix_world
        inward = world.inverted()
        found, point, _, _ = posed.ray_cast(inward @ origin, inward.to_3x3() @ direction)
    except GONE:  # Also for an object that is scaled to nothing.
        return None
    return world @ point if found else None
