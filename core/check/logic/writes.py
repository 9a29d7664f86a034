"""Finds writes to the scene that are out of range, or that nothing shows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ...diagnostics import Diagnostic
from ...formats.gltf.document import dig
from ...formats.gltf.properties import LIGHTS_PATH
from ...formats.gltf.property_ranges import range_fault
from ...formats.gltf.read_only_properties import value_at
from ...formats.gltf.references import OWNER
from ...graph import Node
from ...scene.model import HOVERABLE, NODES, SELECTABLE
from ...scene_usage import read_slots
from ...values import as_int, to_text
from .rule_context import RuleContext

WRITES = ("pointer/set", "pointer/interpolate")


def writers_by_pointer(context: RuleContext) -> dict[str, list[int]]:
    """Return the nodes that always write the same property, by its pointer."""
    scene, found = context.scene, dict[str, list[int]]()
    for index, node in context.nodes(*WRITES):
        pointer = context.constants.pointer(node)
        if pointer and pointer in scene.stored and scene.find(pointer, node.config["type"]):
            found.setdefault(pointer, []).append(index)
    return found


def faulty_writes(context: RuleContext) -> Iterator[Diagnostic]:
    shown, by_pointer = _ShownParts(context), writers_by_pointer(context)
    read = _read_slots(context) if by_pointer else set()
    for pointer, writers in by_pointer.items():
        for index in writers:
            value = context.constants.constant(context.graph.nodes[index], "value")
            if value is not None and (fault := range_fault(pointer, value)):
                yield context.report("out-of-range", index, out_of_range(pointer, value, fault))
        if context.scene.stored[pointer].slot not in read and (why := shown.why_not(pointer)):
            yield context.report("never-shown", writers[0], f"writes {pointer}, but {why}")


def _read_slots(context: RuleContext) -> set[int]:
    """Return the slots that a graph may read, except those of a node that has just been picked."""
    graph = context.graph

    def is_of_picked(node: Node) -> bool:
        return any(graph.nodes[each].usage.attached_to is not None for each in node.input_nodes)

    others = [node for node in graph.nodes if node.op == "pointer/get" and not is_of_picked(node)]
    return read_slots(replace(graph, nodes=others), context.scene)


def out_of_range(pointer: str, value: object, fault: str) -> str:
    """Return the rest of a sentence about a node that writes a value outside the range."""
    return f"writes {to_text(value)} to {pointer}, which {fault}"


class _ShownParts:
    """The parts of a file that a viewer may draw."""

    def __init__(self, context: RuleContext) -> None:
        self._context, self._root, self._scene = context, context.root or {}, context.scene

    def why_not(self, pointer: str) -> str:
        """Return why a change to a property can never be seen, or nothing if it can."""
        if not self._root:
            return self._why_not_in_host(pointer)
        collection, _, rest = pointer[1:].partition("/")
        if pointer.startswith(f"/{LIGHTS_PATH}/"):
            light = int(pointer.split("/")[4])
            lights = self._of_nodes("extensions/KHR_lights_punctual/light")
            return "" if light in lights else "no visible node of the scene has that light"
        if collection not in ("materials", "cameras", "nodes"):
            return ""
        index = int(rest.partition("/")[0])
        if collection == "materials":
            return "" if index in self._materials else "no visible mesh has that material"
        if collection == "cameras":
            cameras = self._of_nodes("camera", hidden_too=True)
            return "" if index in cameras else "no node of the scene has that camera"
        if index in self._carriers or pointer.endswith((SELECTABLE, HOVERABLE)):
            return ""
        if index not in self._scene.shown:
            return "that node is not in the default scene"
        if index in self._context.never_visible:
            return "that node is never visible"
        return "that node has no mesh, light, camera or joint in or below it"

    def _why_not_in_host(self, pointer: str) -> str:
        context, owner = self._context, OWNER.match(pointer)
        nodes = context.drawn_by.get(owner[0]) if owner else None
        if nodes is None or pointer.endswith((SELECTABLE, HOVERABLE)):
            return ""
        if not nodes:
            return "that object has nothing to show, in or below it"
        if not context.never_visible.issuperset(nodes):
            return ""
        is_hit = pointer.startswith(NODES) and self._can_be_hit(nodes[0])
        return "" if is_hit else "that object is never visible"

    def _can_be_hit(self, index: int) -> bool:
        """Whether a handler listens to a node, or to one above or below it."""
        ancestry = self._scene.ancestry
        handled = (each.usage.attached_to for each in self._context.graph.nodes)
        return any(
            each in ancestry(index) or index in ancestry(each)
            for each in handled
            if each is not None
        )

    def _primitives(self, meshes: set[int]) -> list[object]:
        listed = enumerate(_items(self._root.get("meshes")))
        chosen = (mesh for index, mesh in listed if index in meshes)
        return [each for mesh in chosen for each in _items(dig(mesh, "primitives"))]

    def _of_nodes(self, path: str, hidden_too: bool = False) -> set[int]:
        nodes = self._scene.shown - (set() if hidden_too else self._context.never_visible)
        found = (as_int(value_at(self._root, f"/nodes/{each}/{path}")) for each in nodes)
        return {each for each in found if each is not None}

    @cached_property
    def _materials(self) -> set[int | None]:
        primitives = self._primitives(self._of_nodes("mesh"))
        path = "extensions/KHR_materials_variants/mappings"
        variants = [mapping for each in primitives for mapping in _items(dig(each, path))]
        return {as_int(dig(each, "material")) for each in (*primitives, *variants)}

    @cached_property
    def _carriers(self) -> set[int]:
        """The nodes whose transform matters to a viewer or to a click, with their ancestors."""
        scene, root, hidden = self._scene, self._root, self._context.never_visible
        skins = (value_at(root, f"/skins/{each}/joints") for each in self._of_nodes("skin"))
        joints = {as_int(each) for joints in skins for each in _items(joints)}
        handled = {node.usage.attached_to for node in self._context.graph.nodes}
        found: set[int] = set()
        for index, node in enumerate(root["nodes"]):
            extensions = dig(node, "extensions")
            names = extensions if isinstance(extensions, dict) else ()
            is_drawn = "mesh" in node or any(not each.startswith("KHR_node_") for each in names)
            if is_drawn and index in hidden:
                is_drawn = not handled.isdisjoint(scene.ancestry(index))
            if index in joints or (index in scene.shown and (is_drawn or "camera" in node)):
                for above in scene.ancestry(index):
                    if above in found:
                        break
                    found.add(above)
        return found


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else []
