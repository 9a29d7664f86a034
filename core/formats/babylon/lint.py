"""Finds what will not work in a graph that can be read: missing objects, sounds and properties."""

from collections.abc import Iterator

from ...diagnostics import Diagnostic, quote
from ...graph import Graph
from ...scene_usage import ANY
from .block_definition import BlockInstance
from .blocks.pointers import pattern_of
from .blocks.scene import FUNCTIONS
from .coordinator import Coordinator
from .properties import PROPERTIES
from .values import Ref

NEED_SOUND_LENGTH = {"babylon/SoundEndedEvent", "babylon/IsSoundPlaying"}
"""The operations that need to know how long a sound lasts."""


def lint(
    graph: Graph, blocks: list[BlockInstance], coordinator: Coordinator, missing: list[str]
) -> list[Diagnostic]:
    """Return the warnings about a graph. `missing` has the names that the scene lacks."""
    found = [
        Diagnostic(
            "unknown-object",
            "warning",
            f"The scene has nothing named {quote(name)}.",
            graph.location,
        )
        for name in missing
    ]
    found += _sounds(graph, coordinator)
    for index, instance in enumerate(blocks):
        if instance.definition.op == "babylon/JsonPointerParser":
            path = pattern_of(instance)
            why = None if ANY in path or instance.scene.model.find(path) else "the scene lacks"
        elif instance.definition.family and "propertyName" in instance.inputs:
            path, why = instance.constant("propertyName"), _path_fault(instance)
        else:
            continue
        if why:
            who = f"Node {graph.source_of(index).number} ({instance.definition.op})"
            message = f"{who} uses {quote(path)}, which {why}."
            found.append(Diagnostic("unknown-property", "warning", message, graph.locate(index)))
    return list(dict.fromkeys(found))


def _sounds(graph: Graph, coordinator: Coordinator) -> Iterator[Diagnostic]:
    for name, (data, seconds) in coordinator.sounds.items():
        if not data:
            message = f"The sound {quote(name)} is neither embedded nor in the file's folder."
        elif seconds is None and not NEED_SOUND_LENGTH.isdisjoint(coordinator.ops):
            message = f"Only Blender can tell how long {quote(name)} lasts, so here it never ends."
        else:
            continue
        yield Diagnostic("silent-sound", "warning", message, f"{graph.location}/soundAssets")


def _path_fault(instance: BlockInstance) -> str | None:
    """Return why a block's property path cannot work, or None if it may."""
    path, is_read = (
        instance.constant("propertyName"),
        instance.definition.op == "babylon/GetProperty",
    )
    owner = instance.constant("object") if "object" in instance.inputs else None
    functions = instance.inputs.keys() & {*FUNCTIONS, "customBuildAnimation"}
    if type(path) is not str or any(map(instance.is_given, functions)):
        return None
    if type(owner) is Ref:
        found = instance.coordinator.paths.find(owner, path)
        if found is None:
            return f"{quote(instance.scene.name_of(owner))} does not offer"
        return None if is_read or found.set else "is read-only"
    # A computed object may be any value, or the context's variables.
    is_listed = any(path.partition(".")[0] in definitions for definitions in PROPERTIES.values())
    return (
        None
        if is_listed or is_read or "babylon/Context" in instance.coordinator.ops
        else "no object offers"
    )
