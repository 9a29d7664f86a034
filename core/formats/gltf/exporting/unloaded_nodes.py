"""Keeps the properties of nodes that are in no scene in variables.

Such a node stands for a deleted target. Babylon.js does not load it, so a pointer to it fails.
Where a variable cannot stand in, the node is put into the scene, in which it shows nothing.
"""

from collections.abc import Iterator
from functools import reduce

from ....values import BOOL, FLOAT3, FLOAT4
from ..document import Json, dig
from ..properties import FLAGS
from .copying import copy_json
from .graph_editor import GraphEditor, redirect
from .graph_writer import setting
from .ordering import channel_targets
from .watched_nodes import NODE_POINTER, WatchedNodes

TRANSFORM = {
    "translation": (FLOAT3, [0, 0, 0]),
    "rotation": (FLOAT4, [0, 0, 0, 1]),
    "scale": (FLOAT3, [1, 1, 1]),
}
FLAG_PATHS = [f"extensions/{extension}/{flag}" for flag, extension in FLAGS.items()]


def replace_unloaded_nodes(root: Json, file: WatchedNodes, editor: GraphEditor) -> bool:
    """Let a graph use variables for such nodes' transforms and flags. Says whether it has to."""
    unloaded = _unloaded(root, file)
    if not unloaded:
        return False
    properties, readers = _PropertyVariables(editor, file), editor.readers()
    for index, owner, path in _users(editor, unloaded, "pointer/get"):
        if (index, "isValid") not in readers and (value := properties.read(owner, path)):
            redirect(readers.get((index, "value"), ()), value)
    for index, owner, path in _users(editor, unloaded, "pointer/set", "pointer/interpolate"):
        if (variable := properties.variable(owner, path)) is not None:
            write_to_variable(editor, index, variable, is_turn=path == "rotation")
    return bool(properties.variables)


def write_to_variable(
    editor: GraphEditor, index: int, variable: int, is_turn: bool = False
) -> None:
    """Let a node that sets or interpolates a pointer go on by doing that to a variable."""
    node = editor.node(index)
    own = copy_json({key: part for key, part in node.items() if key != "flows"})
    editor.before(index, editor.step(own))
    if editor.op_of(node) == "pointer/set":
        inputs = {str(variable): node["values"]["value"]}
        node |= editor.new_node("variable/set", inputs, variables=[variable])
        if node.get("flows", {}).pop("err", None) and not node["flows"]:
            del node["flows"]
    else:
        node |= editor.new_node("variable/interpolate", {}, variable=variable, useSlerp=is_turn)


def load_other_empty_nodes(root: Json, file: WatchedNodes) -> None:
    """Put into the scene the empty nodes that a graph may use, and that cannot have variables."""
    listed = _listed(root)
    if len(listed) + len(file.parents) >= len(file.nodes):
        return
    if not root.get("scenes") or any(each.startswith("/scenes") for each in file.pointers):
        return
    used = file.named_with("") - _unloaded(root, file)
    shown = (i for i, node in enumerate(file.nodes) if _has_content(node))
    tops = {file.path(each)[0] for each in used if each < len(file.nodes)}
    tops -= listed | {file.path(each)[0] for each in shown}
    if tops:
        scene = root["scenes"][root.get("scene", 0)]
        scene["nodes"] = [*scene.get("nodes", ()), *sorted(tops)]


def _has_content(node: Json) -> bool:
    others = node.get("extensions", {}).keys() - FLAGS.values()
    return bool(others) or "mesh" in node or "camera" in node


def _listed(root: Json) -> set[int]:
    return {each for scene in root.get("scenes", ()) for each in scene.get("nodes", ())}


def _users(editor: GraphEditor, nodes: set[int], *ops: str) -> Iterator[tuple[int, int, str]]:
    """Yield the index of each pointer node for one of some nodes, that node, and the property."""
    for index, node in editor.using(*ops):
        match = NODE_POINTER.fullmatch(str(setting(node, "pointer")))
        if match and match[1].isdecimal() and int(match[1]) in nodes:
            yield index, int(match[1]), match[2]


def _unloaded(root: Json, file: WatchedNodes) -> set[int]:
    """Return the nodes in no scene whose transforms nothing but literal pointers can change."""
    listed = _listed(root)
    if len(listed) + len(file.parents) >= len(file.nodes):
        return set()
    owners = filter(None, map(NODE_POINTER.fullmatch, file.pointers))
    if not all(each[1].isdecimal() for each in owners):
        return set()
    fixed = {each.get("node") for each in channel_targets(root)} | file.animated_with("")
    fixed.update(index for index, node in enumerate(file.nodes) if "matrix" in node)
    fixed |= listed
    return {each for each in range(len(file.nodes)) if fixed.isdisjoint(file.path(each))}


class _PropertyVariables:
    """Adds a variable for each property that is asked for."""

    def __init__(self, editor: GraphEditor, file: WatchedNodes) -> None:
        self._editor, self._file = editor, file
        self.variables: dict[tuple[int, str], int] = {}

    def variable(self, node: int, path: str) -> int | None:
        """Return the variable of a part of a transform or of a flag, or None for another path."""
        if (node, path) not in self.variables:
            given = dig(self._file.nodes[node], path)
            if path in TRANSFORM:
                type_, initial = TRANSFORM[path][0], given or TRANSFORM[path][1]
            elif path in FLAG_PATHS:
                type_, initial = BOOL, [given is not False]
            else:
                return None
            name = f"/nodes/{node}/{path}"
            self.variables[node, path] = self._editor.variable(name, type_, *initial)
        return self.variables[node, path]

    def read(self, node: int, path: str) -> Json | None:
        """Return a link to the value of a property, or None if it has no variables."""
        if path in ("matrix", "globalMatrix"):
            nodes = [node] if path == "matrix" else self._file.path(node)
            return reduce(lambda a, b: self._editor.math("matMul", a, b), map(self._matrix, nodes))
        variable = self.variable(node, path)
        return None if variable is None else self._editor.get(variable)

    def _matrix(self, node: int) -> Json:
        parts = {each: self.read(node, each) or {} for each in TRANSFORM}
        return self._editor.add("math/matCompose", parts)
