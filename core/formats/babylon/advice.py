"""What a reader can say of the blocks: what each acts on, and what will not work."""

from collections.abc import Iterator

from ...diagnostics import Diagnostic, quote
from ...graph import Graph
from ...values import Value
from .catalogue import Placed
from .properties import ROWS
from .values import Ref, show
from .world import World

SUBJECTS = ("object", "asset", "targetMesh", "sourceMesh", "animationGroup", "animationToPause")
SUBJECTS += ("propertyName", "key", "sound")  # type: ignore[assignment]
WAITING = {"babylon/SoundEndedEvent", "babylon/IsSoundPlaying"}


def subject_of(graph: Graph, index: int, p: Placed) -> str:
    def said(value: Value) -> str:
        return p.world.name(value) if type(value) is Ref else show(value)

    config = graph.nodes[index].config
    if "event" in config:
        return graph.events[config["event"]].id or ""
    variables = [config["variable"]] if "variable" in config else config.get("variables", ())
    parts = [p.constant(name) for name in SUBJECTS if name in p.inputs]
    parts += [p.config.get(key) for key in ("messageTemplate", "value")]
    parts += [", ".join(str(graph.variables[each].name) for each in variables[:4])]
    return " · ".join(said(each) for each in parts if each not in (None, ""))[:200]


def advise(
    graph: Graph, blocks: list[Placed], world: World, missing: list[str]
) -> list[Diagnostic]:
    found = [
        Diagnostic(
            "unknown-object",
            "warning",
            f"The scene has nothing named {quote(name)}.",
            graph.location,
        )
        for name in missing
    ]
    found += _sounds(graph, world)
    for index, p in enumerate(blocks):
        if "propertyName" in p.inputs and (why := _path_fault(p)):
            who, path = (
                f"Node {graph.source_of(index).number} ({p.block.op})",
                p.constant("propertyName"),
            )
            message = f"{who} uses {quote(path)}, which {why}."
            found.append(Diagnostic("unknown-property", "warning", message, graph.locate(index)))
    return list(dict.fromkeys(found))


def _sounds(graph: Graph, world: World) -> Iterator[Diagnostic]:
    for name, (data, seconds) in world.sounds.items():
        if not data:
            message = f"The sound {quote(name)} is neither embedded nor in the file's folder."
        elif seconds is None and not WAITING.isdisjoint(world.ops):
            message = f"Only Blender can tell how long {quote(name)} lasts, so here it never ends."
        else:
            continue
        yield Diagnostic("silent-sound", "warning", message, f"{graph.location}/soundAssets")


def _path_fault(p: Placed) -> str | None:
    path, is_read = p.constant("propertyName"), p.block.op == "babylon/GetProperty"
    owner = p.constant("object") if "object" in p.inputs else None
    if type(path) is not str:
        return None
    if type(owner) is Ref:
        found = p.world.paths.find(owner, path)
        if found is None:
            return f"{quote(p.world.name(owner))} does not offer"
        return None if is_read or found.set else "is read-only"
    # A computed object may be any value, or the context's variables.
    is_listed = any(path.partition(".")[0] in rows for rows in ROWS.values())
    return None if is_listed or is_read or "babylon/Context" in p.world.ops else "no object offers"
