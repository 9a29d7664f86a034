"""Compares what each pointer of the graphs finds in the source and in the finished target."""

from collections.abc import Iterator
from types import SimpleNamespace

from ..diagnostics import Diagnostic, quote
from ..formats.gltf.read_only_properties import INDEX, LINKS, value_at
from ..formats.gltf.references import MATERIALS, OWNER
from ..scene.model import NODES, SceneModel
from ..scene.properties import StoredProperty
from ..scene_usage import ANY, used
from ..values import INT, REF, Value
from .binding import OF_MESH, NameBinding
from .refusals import Remedy, refusal
from .scene_file import is_near


def differences(binding: NameBinding, model: SceneModel) -> Iterator[Diagnostic]:
    """Yield a refusal for each property that the graphs may use and that is not as it was."""
    scene, source = binding.scene, binding.scene.asset.scene
    patterns = {each for graph in scene.read_graphs for each in used(graph, "names")}
    pointers = {each for pattern in patterns for each in _expanded(binding, pattern)}
    pointers.update(source.pointers[slot] for slot in scene.used)
    computed = _computed(binding, patterns)
    for pointer in sorted(pointers):
        if pointer.removesuffix(".length") in scene.indices:
            continue  # The fitted graph has the source's length as a constant.
        own, placed = _initial(source, pointer), binding.placed(pointer)
        if INDEX.sub("~", pointer) in LINKS and own is not None:
            own = scene.in_file(own) or "gone"
        elif own == pointer:
            own = scene.in_file(pointer)
        found = [_initial(model, each) for each in placed] or [None]
        if len(found) > 1 and (pointer.endswith("/mesh") or pointer in computed):
            yield _refusal(binding, pointer, "is split among several nodes")
        elif not all(is_near(own, each) for each in found):
            is_gone, is_new = None in found, own is None
            what = "is gone" if is_gone else "is new" if is_new else "has another value"
            yield _refusal(binding, pointer, what)


def _computed(binding: NameBinding, patterns: set[str]) -> set[str]:
    """Return the morph weights that a graph names by a pointer with parameters."""
    templates = (
        node.usage.property
        for graph in binding.scene.read_graphs
        for node in graph.nodes
        if node.usage.property and node.config["pointer"].parameters
    )
    weights = (each for each in patterns.intersection(templates) if "/weights/" in each)
    return {each for pattern in weights for each in _expanded(binding, pattern)}


def _refusal(binding: NameBinding, pointer: str, what: str) -> Diagnostic:
    owner = OWNER.match(pointer)
    of = f" of the {binding.source.label(owner[1], int(owner[2]))}" if owner else ""
    if "KHR_texture_transform" in pointer:
        remedy = Remedy.TEXTURE_TRANSFORMS
    elif pointer.startswith(MATERIALS):
        remedy = Remedy.MATERIALS
    else:
        is_structure = pointer.startswith((NODES, "/meshes", "/skins", "/scenes"))
        remedy = Remedy.STRUCTURE if is_structure else Remedy.NONE
    return refusal(f"The graph uses {quote(pointer)}{of}, which {what}.", remedy, pointer)


def _expanded(binding: NameBinding, pattern: str) -> Iterator[str]:
    """Yield the pointers that a pattern stands for, and those just past the source's arrays."""
    before, star, after = pattern.partition(ANY)
    if not star:
        yield pattern
        return
    array, source = before.rstrip("/"), binding.scene.asset.scene
    if OF_MESH.fullmatch(array):
        count = source.fixed_value(f"{array}.length", INT) or 0
    else:
        items = value_at(binding.source.root, array)
        count = len(items) if isinstance(items, list) else 0
    for index in range(count + (array not in binding.scene.indices)):
        yield from _expanded(binding, f"{before}{index}{after}")


def _initial(model: SceneModel, pointer: str) -> Value:
    """Return a property's value before play, or None. A link gives its reference."""
    found = model.find(pointer, REF) or model.find(pointer)
    if isinstance(found, StoredProperty):
        return model.initial[found.slot]
    return found.read(SimpleNamespace(slots=model.initial, delays=())) if found else None
