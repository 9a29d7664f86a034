"""Rewrites a finished file so that Babylon.js plays it as the specification says."""

from collections.abc import Callable
from functools import partial

from .... import gc_pause
from ..document import Json
from .animated_writes import keep_animations_playing
from .detached_nodes import detached_nodes
from .fresh_matrices import refresh_global_matrices
from .graph_editor import GraphEditor
from .handler_order import order_handlers
from .own_visibility import keep_own_visibility
from .picked_skins import name_picked_skins
from .primitive_visibility import fit_primitive_visibility
from .relayed_events import relay_events
from .repeated_starts import skip_repeated_starts
from .shadowed_interpolations import shadow_interpolations
from .skins import fit_skins
from .unloaded_materials import replace_unloaded_materials
from .unloaded_nodes import load_other_empty_nodes, replace_unloaded_nodes
from .watched_nodes import WatchedNodes


@gc_pause.paused()
def avoid_babylon_faults(root: Json, is_edited: bool = True) -> None:
    """Change a file in place.

    Unless `is_edited`, the graphs are as they were imported, and their nodes are not rewritten.
    """
    if not root.get("nodes"):
        return
    fit_skins(root)
    fit_primitive_visibility(root)
    if not is_edited:
        return
    file = WatchedNodes(root)
    load_other_empty_nodes(root, file)
    detached = detached_nodes(root, file)
    passes: list[Callable[[GraphEditor], bool]] = [
        partial(replace_unloaded_nodes, root, file),
        partial(replace_unloaded_materials, root, file),
        partial(relay_events, file, detached=detached),
        partial(name_picked_skins, root, file),
        partial(keep_own_visibility, file, detached=detached),
        partial(refresh_global_matrices, root, file),
        skip_repeated_starts,
        partial(shadow_interpolations, root),
        partial(keep_animations_playing, root),
        partial(order_handlers, file),
    ]
    for index, graph in enumerate(file.graphs):
        editor = GraphEditor(graph)
        for rewrite in passes:
            if rewrite(editor):
                file.graphs[index] = editor.finish()
                editor = GraphEditor(file.graphs[index])
