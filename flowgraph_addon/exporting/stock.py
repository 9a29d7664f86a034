"""Helpers for working with Blender's own glTF add-on."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Protocol, TypeAlias

from mathutils import Matrix

from ...core.diagnostics import printable
from ...core.formats.gltf.exporting.ordering import ForeignLink

Settings: TypeAlias = dict[str, Any]
"""The exporter's options and working data."""
ROOT_TYPES = {
    "Node": "/nodes",
    "Mesh": "/meshes",
    "Material": "/materials",
    "Camera": "/cameras",
    "Skin": "/skins",
}


class StockItem(Protocol):
    """A scene, material, animation or other part of the file that the exporter is making."""

    name: str | None
    extras: Any
    extensions: Any


class StockNode(StockItem, Protocol):
    children: list["StockNode"]
    mesh: Any
    camera: Any
    skin: Any


class StockScene(StockItem, Protocol):
    nodes: list[StockNode]


class StockTreeNode(Protocol):
    """An object, a bone or a collection, before the exporter has chosen what to export."""

    blender_object: object
    children: list[str]
    keep_tag: bool
    matrix_world: Matrix


class StockTree(Protocol):
    nodes: dict[str, StockTreeNode]


def stock_module(*names: str) -> ModuleType:
    """Return the first of some modules under `io_scene_gltf2.io` that this Blender has."""
    return import_module(next(filter(find_spec, (f"io_scene_gltf2.io.{each}" for each in names))))


def warn(settings: Settings, message: str) -> None:
    settings["log"].warning(printable(f"Flowgraph: {message}"), popup=True)


def nodes_of(scene: StockScene) -> Iterator[tuple[StockNode, StockNode | None]]:
    """Yield each node of a scene with its parent, parents first."""
    pending: list[tuple[StockNode, StockNode | None]] = [(each, None) for each in scene.nodes]
    for node, parent in pending:
        yield node, parent
        pending += [(child, node) for child in node.children or ()]


def remove_our_extras(item: StockItem) -> None:
    """Take our properties out of an exported item. Custom Properties copies them there."""
    if isinstance(item.extras, dict) and item.extras:
        kept = {key: value for key, value in item.extras.items() if not key.startswith("flowgraph")}
        item.extras = kept or None


def foreign_links(items: Iterable[StockItem]) -> set[ForeignLink]:
    """Return where the extensions of some items name nodes, meshes and the like.

    The exporter has yet to turn those into indices, so they can still be told from other numbers.
    """
    found = set()
    pending: list[tuple[tuple[str | None, ...], Any]] = [((), each.extensions) for each in items]
    for path, value in pending:
        if isinstance(value, dict):
            pending += [((*path, key), part) for key, part in value.items()]
        elif isinstance(value, list):
            pending += [((*path, None), part) for part in value]
        elif collection := ROOT_TYPES.get(type(value).__name__):
            found.add(ForeignLink(path, collection))
        elif hasattr(value, "extension"):
            is_at_root = hasattr(value, "path")
            pending.append(
                ((value.name, *value.path, None) if is_at_root else path, value.extension)
            )
    return found


def carrier(extras: dict[str, object]) -> StockItem:
    """Return an empty animation. The exporter puts what it holds into the file, leaving indices."""
    animation: StockItem = stock_module("com.gltf2_io").Animation([], None, extras, None, [])
    return animation


def empty(name: str, translation: list[float], children: list[StockNode]) -> StockNode:
    """Return a node that only moves its children."""
    unset = "camera extensions extras matrix mesh rotation scale skin weights"
    node: StockNode = stock_module("com.gltf2_io").Node(
        name=name, translation=translation, children=children, **dict.fromkeys(unset.split())
    )
    return node


def binary(data: bytes) -> object:
    """Return bytes in the form of which the exporter makes a buffer view."""
    # The second name is that of Blender 4.2.
    return stock_module("exp.binary_data", "exp.gltf2_io_binary_data").BinaryData(data)


def drop_actions(found: Any, uids: set[int]) -> None:
    """Take some Actions out of those that the exporter has found for an object."""
    if hasattr(found, "blender_actions"):  # Before Blender 4.4.
        found.blender_actions = [e for e in found.blender_actions if e.session_uid not in uids]
    else:
        entries = found.actions.items()
        found.actions = {key: own for key, own in entries if own[0].action.session_uid not in uids}
