"""Keeps the colours of materials that no mesh has in variables.

Such a material is in a slot without faces, or has been replaced. Babylon.js does not load it, so
a pointer to it fails, and the nodes that follow do not run.
"""

from ....values import FLOAT, FLOAT3, FLOAT4
from ..document import Json, dig
from .graph_editor import GraphEditor, redirect
from .graph_writer import setting
from .unloaded_nodes import write_to_variable
from .watched_nodes import WatchedNodes

COLOURS: dict[str, tuple[str, list[float]]] = {
    "pbrMetallicRoughness/baseColorFactor": (FLOAT4, [1, 1, 1, 1]),
    "emissiveFactor": (FLOAT3, [0, 0, 0]),
    "extensions/KHR_materials_emissive_strength/emissiveStrength": (FLOAT, [1]),
}
"""By relative pointer, the type and the default."""


def replace_unloaded_materials(root: Json, file: WatchedNodes, editor: GraphEditor) -> bool:
    """Let a graph use variables for such materials' colours. Says whether it has to."""
    found = _unloaded_colours(root, file)
    if not found:
        return False
    variables, readers = dict[str, int](), editor.readers()
    for index, node in list(editor.using("pointer/get", "pointer/set", "pointer/interpolate")):
        if (pointer := str(setting(node, "pointer"))) not in found:
            continue
        if pointer not in variables:
            type_, initial = found[pointer]
            variables[pointer] = editor.variable(pointer, type_, *initial)
        if editor.op_of(node) == "pointer/get":
            redirect(readers.get((index, "value"), ()), editor.get(variables[pointer]))
        else:
            write_to_variable(editor, index, variables[pointer])
    return bool(variables)


def _unloaded_colours(root: Json, file: WatchedNodes) -> dict[str, tuple[str, list[float]]]:
    """Return the type and value of each such colour that only literal pointers can change."""
    used = {p.get("material") for mesh in root.get("meshes", ()) for p in mesh["primitives"]}
    found: dict[str, tuple[str, list[float]]] = {}
    for pointer in (each for each in file.pointers if each.startswith("/materials/")):
        index, _, path = pointer.removeprefix("/materials/").partition("/")
        if not index.isdecimal():
            return {}
        materials = root.get("materials", [])[int(index) :]
        if materials and int(index) not in used and path in COLOURS:
            (type_, default), given = COLOURS[path], dig(materials[0], path)
            value = default if given is None else [given] if type_ == FLOAT else given
            found[pointer] = type_, value
    return {pointer: each for pointer, each in found.items() if pointer not in file.animated}
