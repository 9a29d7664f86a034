"""Writes the flags that are stored on objects and bones to the stock exporter's nodes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

from ...core.formats.gltf.properties import FLAGS
from ..bindings import authored_values
from ..storage import flag_keys, node_flags
from ..storage.node_flags import Owner, StoredFlags
from . import flag_channels
from .stock import Settings, StockNode, StockScene, nodes_of, stock_module


class _Noted(NamedTuple):
    """What an object or bone had when the exporter made its node."""

    stored: StoredFlags
    off: set[str]
    """The flags that it or one of its parents in Blender turns off."""
    required: set[str]
    keyed: dict[str, list[Owner]]
    """By flag, those among it and its parents in Blender that can have keyframes for it."""


class FlagExport:
    """The flags of one export. It does nothing where no object or bone has any."""

    def __init__(self) -> None:
        self._noted: dict[StockNode, _Noted] = {}
        self._apart: set[StockNode] = set()
        self._held: list[tuple[Owner, str, object]] = []
        self._is_needed = any(map(node_flags.has_flags, _owners()))

    def begin(self) -> None:
        """Prepare the scene for the exporter's sampling, which leaves keyed values changed."""
        if self._is_needed:
            authored_values.override(flag_channels.always_evaluated(bpy.data.objects))
            for flag in FLAGS:
                name = flag_keys.property_of(flag)
                self._held += [(e, name, e[name]) for e in flag_keys.keyed(_owners(), flag)]

    def end(self) -> None:
        """Put back the values of the keyed flags."""
        for owner, name, value in self._held:
            owner[name] = value
            flag_keys.object_of(owner).update_tag()

    def note(self, node: StockNode, owner: Owner) -> None:
        """Remember the flags of the object or bone that the exporter has made a node of."""
        if not self._is_needed:
            return
        off = {flag for flag in FLAGS if not node_flags.allows(owner, flag)}
        above = map(node_flags.read, node_flags.ancestry(owner))
        required = {flag for each in above for flag in each.required}
        if isinstance(owner, bpy.types.Object) and node_flags.is_apart(owner):
            self._apart.add(node)
        keyed = {flag: flag_keys.keyed(node_flags.ancestry(owner), flag) for flag in FLAGS}
        self._noted[node] = _Noted(node_flags.read(owner), off, required, keyed)

    def write(self, scenes: list[StockScene], animations: list[Any], settings: Settings) -> None:
        """Give the scenes' nodes their extensions, and the animations their channels.

        A node whose parent is left out of the file takes over the flags that it inherited.
        """
        for scene in scenes if self._apart else ():
            self._move_to_top(scene)
        roots = [node for scene in scenes for node in scene.nodes if self._noted]
        pending = [(node, set[str](), set[Owner]()) for node in roots]
        for node, inherited, keyed_above in pending:
            values = self._values(node, inherited)
            keyed = self._noted[node].keyed if node in self._noted else {}
            for flag, owners in keyed.items():
                if own := [each for each in owners if each not in keyed_above]:
                    values.setdefault(flag, True)
                    flag_channels.add_channels(node, flag, own, animations, settings)
            for flag, is_on in values.items():
                extension = stock_module("com.gltf2_io_extensions").Extension(
                    FLAGS[flag], {flag: is_on}, flag in self._noted[node].required
                )
                node.extensions = (node.extensions or {}) | {FLAGS[flag]: extension}
            if values and node.mesh:
                settings["gltf_gpu_instances"] = False  # It would merge the node with others.
            off = self._noted[node].off if node in self._noted else set()
            above = keyed_above.union(*keyed.values())
            pending += [(child, inherited | off, above) for child in node.children or ()]

    def _move_to_top(self, scene: StockScene) -> None:
        """Take skinned meshes from below their armatures. Only its joints place such a mesh."""
        for node, parent in list(nodes_of(scene)):
            if parent and node in self._apart and node.skin and not node.children:
                parent.children.remove(node)
                scene.nodes.append(node)

    def _values(self, node: StockNode, inherited: set[str]) -> dict[str, bool]:
        """The flags to write on a node, given those that the nodes above it turn off."""
        if node not in self._noted:
            return {}
        stored, off, *_ = self._noted[node]
        return {
            flag: stored.values[flag] if flag in inherited else flag not in off
            for flag in FLAGS
            if flag in stored.values or flag in off - inherited
        }


def _owners() -> Iterator[Owner]:
    """Yield the file's objects and pose bones."""
    for each in bpy.data.objects:
        yield from (each, *(each.pose.bones if each.pose else ()))
