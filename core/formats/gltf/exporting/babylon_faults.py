"""Rewrites a finished file so that Babylon.js plays it as the specification says."""

from ..document import Json
from .animated_writes import keep_animations_playing
from .detached_nodes import detached_nodes
from .handler_order import order_handlers
from .own_visibility import keep_own_visibility
from .picked_skins import name_picked_skins
from .primitive_visibility import fit_primitive_visibility
from .relayed_events import relay_events
from .shadowed_interpolations import shadow_interpolations
from .skins import fit_skins
from .unloaded_nodes import replace_unloaded_nodes
from .watched_nodes import WatchedNodes


def avoid_babylon_faults(root: Json, has_behaviours: bool = True) -> None:
    """Change a file in place.

    Without behaviours, the graphs are as they were imported, and their nodes are not rewritten.
    """
    if not root.get("nodes"):
        return
    fit_skins(root)
    fit_primitive_visibility(root)
    if not has_behaviours:
        return
    file = WatchedNodes(root)
    detached = detached_nodes(root, file)
    for index, graph in enumerate(file.graphs):
        graph = replace_unloaded_nodes(root, file, graph)
        graph = name_picked_skins(root, file, relay_events(graph, detached))
        graph = keep_own_visibility(file, graph, detached)
        graph = keep_animations_playing(root, shadow_interpolations(root, graph))
        file.graphs[index] = order_handlers(file, graph)
