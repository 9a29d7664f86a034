"""Stores the node flags of an imported file on its objects and bones."""

from collections.abc import Iterator
from dataclasses import replace

import bpy

from ...core.formats.gltf.properties import FLAGS
from ...core.scene.model import VISIBLE
from ..nodes.typed_api import given
from ..storage import node_flags
from ..storage.node_flags import Owner, StoredFlags
from .record_writer import objects_of
from .stock import BONE, StockImporter


def store_flags(gltf: StockImporter) -> dict[int, set[str]]:
    """Store each node's flags on its object or bone. Return, by node, those that are off for it.

    `gltf` is the stock importer's state, after it has made the objects.
    """
    values = [_values(node.extensions or {}) for node in gltf.data.nodes or ()]
    names = gltf.data.extensions_required or ()
    required = [flag for flag, name in FLAGS.items() if name in names]
    flags_off = dict(_flags_off(gltf, values)) if any(values) else {}
    for index, off in flags_off.items():
        for position, owner in enumerate(owners_of(gltf, index)):
            own = values[index] if position == 0 else {}
            if own or off:
                node_flags.write(owner, StoredFlags(own, required))
    return flags_off


def import_flags(gltf: StockImporter, layer: bpy.types.ViewLayer) -> None:
    """Store the flags of a file that has no graph, and hide what is invisible."""
    if not (flags_off := store_flags(gltf)):
        return
    _part_skins(gltf)
    layer.update()  # An object has no eye to close until then.
    for index, off in flags_off.items():
        has_own = FLAGS[VISIBLE] in (gltf.data.nodes[index].extensions or ())
        for each in objects_of(gltf, index) if has_own or VISIBLE in off else ():
            node_flags.show(each, VISIBLE not in off, layer)
    # The importer moves a skinned mesh to its armature, away from the flags that it inherited.
    for index, off in flags_off.items():
        for each in objects_of(gltf, index):
            for flag in sorted(off):
                if node_flags.allows(each, flag):
                    node_flags.store_value(each, flag, False)


def _part_skins(gltf: StockImporter) -> None:
    """Mark each skinned mesh that the importer has moved below flags that were not above it."""
    nodes = gltf.data.nodes
    parents = {child: index for index, node in enumerate(nodes) for child in node.children or ()}
    for index in (index for index, node in enumerate(nodes) if node.skin is not None):
        line = [index]
        while line[-1] in parents:
            line.append(parents[line[-1]])
        own = {owner for each in line for owner in owners_of(gltf, each)}
        for each in objects_of(gltf, index):
            above = set(node_flags.ancestry(each)) - own
            if any(node_flags.read(owner).values for owner in above):
                node_flags.write(each, replace(node_flags.read(each), is_apart=True))


def _values(extensions: dict[str, object]) -> dict[str, bool]:
    """Return a node's value for each flag whose extension it has."""
    return {
        flag: extension.get(flag) is not False
        for flag, name in FLAGS.items()
        if isinstance(extension := extensions.get(name), dict)
    }


def _flags_off(
    gltf: StockImporter, values: list[dict[str, bool]]
) -> Iterator[tuple[int, set[str]]]:
    """Yield each node, with the flags that it or one of its ancestors turns off."""
    children = [node.children or () for node in gltf.data.nodes]
    roots = set(range(len(children))).difference(*children)
    pending = [(index, set[str]()) for index in sorted(roots)]
    for index, inherited in pending:
        off = inherited | {flag for flag, is_on in values[index].items() if not is_on}
        yield index, off
        pending += [(child, off) for child in children[index]]


def bones_of(gltf: StockImporter, index: int) -> list[Owner]:
    """Return the pose bone that a node has become, if it is a joint."""
    vnode = gltf.vnodes[index]
    if vnode.type != BONE:
        return []
    return [given(gltf.vnodes[vnode.bone_arma].blender_object.pose).bones[vnode.blender_bone_name]]


def owners_of(gltf: StockImporter, index: int) -> list[Owner]:
    """Return the bone and the objects that a node has become. The first has its transform."""
    return [*bones_of(gltf, index), *objects_of(gltf, index)]
