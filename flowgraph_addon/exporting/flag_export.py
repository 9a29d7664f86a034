"""Writes the flags that are stored on objects and bones to the stock exporter's nodes."""

from collections.abc import Iterable
from typing import NamedTuple

import bpy

from ...core.formats.gltf.properties import FLAGS
from ..storage import node_flags
from ..storage.node_flags import Owner, StoredFlags
from .stock import Settings, StockNode, StockScene, stock_module


class _Noted(NamedTuple):
    """What an object or bone had when the exporter made its node."""

    stored: StoredFlags
    off: set[str]
    """The flags that it or one of its parents in Blender turns off."""
    required: set[str]


class FlagExport:
    """The flags of one export. It does nothing where no object or bone has any."""

    def __init__(self) -> None:
        self._noted: dict[StockNode, _Noted] = {}
        self._is_needed = any(
            node_flags.has_flags(owner)
            for each in bpy.data.objects
            for owner in (each, *(each.pose.bones if each.pose else ()))
        )

    def note(self, node: StockNode, owner: Owner) -> None:
        """Remember the flags of the object or bone that the exporter has made a node of."""
        if not self._is_needed:
            return
        off = {flag for flag in FLAGS if not node_flags.allows(owner, flag)}
        above = map(node_flags.read, node_flags.ancestry(owner))
        required = {flag for each in above for flag in each.required}
        self._noted[node] = _Noted(node_flags.read(owner), off, required)

    def write(self, scenes: Iterable[StockScene], settings: Settings) -> None:
        """Give the scenes' nodes their extensions.

        A node whose parent is left out of the file takes over the flags that it inherited.
        """
        pending = [(node, set[str]()) for scene in scenes for node in scene.nodes if self._noted]
        for node, inherited in pending:
            values = self._values(node, inherited)
            for flag, is_on in values.items():
                extension = stock_module("com.gltf2_io_extensions").Extension(
                    FLAGS[flag], {flag: is_on}, flag in self._noted[node].required
                )
                node.extensions = (node.extensions or {}) | {FLAGS[flag]: extension}
            if values and node.mesh:
                settings["gltf_gpu_instances"] = False  # It would merge the node with others.
            off = self._noted[node].off if node in self._noted else set()
            pending += [(child, inherited | off) for child in node.children or ()]

    def _values(self, node: StockNode, inherited: set[str]) -> dict[str, bool]:
        """The flags to write on a node, given those that the nodes above it turn off."""
        if node not in self._noted:
            return {}
        stored, off, _ = self._noted[node]
        return {
            flag: stored.values[flag] if flag in inherited else flag not in off
            for flag in FLAGS
            if flag in stored.values or flag in off - inherited
        }
