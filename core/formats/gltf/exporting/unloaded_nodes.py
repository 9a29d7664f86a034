"""Keeps the properties of nodes that are in no scene in variables.

Such a node stands for a deleted target. Babylon.js does not load it, so a pointer to it fails.
"""

from functools import reduce

from ....values import BOOL, FLOAT3, FLOAT4
from ..document import Json, dig
from ..properties import FLAGS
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
    """Replace the pointers to such nodes' transforms and flags. Says whether there are any."""
    unloaded = _unloaded(root, file)
    if not unloaded:
        return False
    properties, readers = _PropertyVariables(editor, file), editor.readers()
    for index, node in editor.using("pointer/get", "pointer/set", "pointer/interpolate"):
        match = NODE_POINTER.fullmatch(str(setting(node, "pointer")))
        if not (match and match[1].isdecimal() and int(match[1]) in unloaded):
            continue
        owner, path, op = int(match[1]), match[2], editor.op_of(node)
        if op == "pointer/get" and (index, "isValid") not in readers:
            if value := properties.read(owner, path):
                redirect(readers.get((index, "value"), ()), value)
        elif op == "pointer/get" or (variable := properties.variable(owner, path)) is None:
            continue
        elif op == "pointer/set":
            inputs = {str(variable): node["values"]["value"]}
            node |= editor.new_node("variable/set", inputs, variables=[variable])
            if node.get("flows", {}).pop("err", None) and not node["flows"]:
                del node["flows"]
        else:
            is_turn = path == "rotation"
            node |= editor.new_node("variable/interpolate", {}, variable=variable, useSlerp=is_turn)
    return bool(properties.variables)


def _unloaded(root: Json, file: WatchedNodes) -> set[int]:
    """Return the nodes in no scene whose transforms nothing but literal pointers can change."""
    listed = {each for scene in root.get("scenes", ()) for each in scene.get("nodes", ())}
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
