"""Lets an import end before a large graph has been read, and reports that graph's faults later."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, field

import bpy
from bpy.types import Context, UIPopupMenu

from ...core import Asset
from ...core.diagnostics import printable
from ...core.formats import formats_in
from ...core.formats.gltf.document import EXTENSION, Json, dig
from .. import file_state
from ..host import start_timer, stop_timer
from ..nodes.typed_api import given
from ..storage.stored import StoredAsset, stored_in

MANY_NODES = 500
"""Reading a graph with fewer nodes takes about as long as importing an empty file."""
NODE_PROPERTY = r'translation"|rotation"|scale"|matrix"|globalMatrix"|extensions/KHR_node_'
PLAIN_POINTER = rf'/(?:nodes/[^/"]+/(?:{NODE_PROPERTY})|animations/|extensions/{EXTENSION}/)'
OTHER_POINTER = re.compile(rf'"pointer":{{(?!"value":\["{PLAIN_POINTER})')
OTHER_EXTENSION = re.compile(r'"extension":"(?!KHR_node_)')


@dataclass
class UnreadAssets:
    """The ids of the collections whose graphs have been imported, but not yet read."""

    uids: set[int] = field(default_factory=set)


_unread = file_state.part(UnreadAssets)


def can_defer(root: Json, source: str) -> bool:
    """Whether a file has one large graph, of which the importer need know nothing.

    The importer needs a graph that uses a material, a mesh or the like, or a node with a matrix.
    `source` is the file's stored copy. A graph with any unusually spelled pointer is read at once.
    """
    if [each.extension for each in formats_in(root)] != [EXTENSION]:
        return False
    match root["extensions"][EXTENSION]:
        case {"graphs": [{"nodes": list(nodes)}]} as extension if len(nodes) >= MANY_NODES:
            return not (
                extension.get("graph", 0) != 0
                or any(dig(each, "matrix") for each in root.get("nodes") or ())
                or OTHER_POINTER.search(source)
                or OTHER_EXTENSION.search(source)
            )
    return False


def fault_warning(asset: Asset) -> str | None:
    """Return what to tell the user about an imported asset's errors, if it has any."""
    errors = asset.errors
    return f"{errors[0].message} The sidebar's Flowgraph tab lists every fault." if errors else None


def read_soon(stored: StoredAsset) -> None:
    """Have an asset read once Blender is idle. Without a window, whatever uses it does that."""
    if not bpy.app.background:
        _unread.uids.add(stored.uid)
        start_timer(_report_faults)


def _report_faults() -> None:
    """Read the graphs that imports have left unread, and show their errors in a pop-up."""
    uids, _unread.uids = _unread.uids, set()
    assets = filter(None, (stored_in(e) for e in bpy.data.collections if e.session_uid in uids))
    found = ((each.collection.name, fault_warning(each.load_source())) for each in assets)
    lines = [printable(f"{name}: {warning}") for name, warning in found if warning]

    def draw(menu: UIPopupMenu, _context: Context) -> None:
        for line in lines:
            given(menu.layout).label(text=line, translate=False)

    manager = given(bpy.context.window_manager)
    if lines and manager.windows:
        with bpy.context.temp_override(window=manager.windows[0]):
            manager.popup_menu(draw, title="Flowgraph", icon="ERROR")


def register(undo: ExitStack) -> None:
    """Add the removal of the timer to `undo`."""
    undo.callback(stop_timer, _report_faults)
