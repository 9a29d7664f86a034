"""Finds the node under a ray: through what is unselectable, and onto what is invisible."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..bindings.fields import GONE
from .actor import Actor


class Hit(NamedTuple):
    distance: float
    actor: Actor
    node: int
    point: Any
    """In Blender's world."""


def cast(actors: Iterable[Actor], depsgraph: Any, origin: Any, direction: Any) -> list[Hit]:
    """Every node that the ray meets as it is now posed, nearest first."""
    hits = []
    for actor in actors:
        site = actor.stage.site
        for index, node in enumerate(site.layout["nodes"]):
            for each in site.blocks(node["parts"]) if index in site.model.shown else ():
                if each.type == "MESH" and (point := _meet(each, depsgraph, origin, direction)):
                    hits.append(Hit((point - origin).length, actor, index, point))
    return sorted(hits, key=lambda hit: hit.distance)


def first(hits: Iterable[Hit], flag: str) -> Hit | None:
    """The nearest hit that is selectable, or hoverable."""
    for hit in hits:
        if hit.actor.player.asset.scene.allows(flag, hit.node, hit.actor.player.state.slots):
            return hit
    return None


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
