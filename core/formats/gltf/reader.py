"""From a glTF document to an Asset."""

from contextlib import suppress

from ... import gc_pause, limits
from ...asset import Asset
from ...diagnostics import Diagnostic, quote
from ...graph import PHYSICS, FormatTraits, Graph, Schedule
from ...runtime.phases import CARRIED, CUSTOM_EVENTS, TASKS, TRIGGERS
from ...scene.model import SceneModel
from .document import EXTENSION, Document, Json, dig
from .faults import Faults, TooManyFaultsError, abridged
from .graph_header import GraphHeader
from .nodes import GltfNodeReader
from .object_model import build_scene
from .read_only_properties import ROOT, DocumentStructure
from .repairs import RepairLog, repair_graph, repair_root, repair_scene

TRAITS = FormatTraits(
    "glTF", has_static_types=True, error_flow="err", click_handler="On Select", is_editable=True
)
SCHEDULE = Schedule(
    first_frame=(PHYSICS, "start", "tick", CUSTOM_EVENTS, CARRIED),
    later_frames=(
        *("hovers", "animations", "interpolations", PHYSICS, TRIGGERS),
        *("events", "tick", CUSTOM_EVENTS, "delays", TASKS, CARRIED),
    ),
)


@gc_pause.paused()
def read(document: Document, strict: bool = False) -> Asset:
    """Read a document's KHR_interactivity graphs and its scene. Repairs change it in place."""
    structure, faults, log = DocumentStructure(document.json), Faults(), RepairLog()
    extension = dig(document.json, f"extensions/{EXTENSION}")
    if not strict:
        repair_root(extension, log)
    sources, default = _graph_list(extension, faults)
    faults.most = limits.FAULTS
    graphs = [
        None
        if source is None
        else read_graph(source, at, structure, faults, None if strict else log)
        for source, at in sources
    ]
    if faults.errors > limits.FAULTS:
        message = f"Reading stopped after {limits.FAULTS:,} errors, so there may be more."
        faults.warn("size-limit", message, ROOT)
    scene, in_scene = read_scene(document, structure)
    found = abridged([*log.diagnostics(), *faults.found, *in_scene])
    playable = [] if default is None else graphs
    return Asset(
        scene,
        playable,
        default or 0,
        found,
        [TRAITS] * len(playable),
        has_extension=extension is not None,
    )


def read_scene(
    document: Document, structure: DocumentStructure, has_flags: bool = False
) -> tuple[SceneModel, list[Diagnostic]]:
    """Build the scene model, with animations. `has_flags` lets any node be hidden or unpickable."""
    scene, found = build_scene(structure, has_flags), []
    if structure.has_physics():
        from .physics.reading import add_bodies  # It needs numpy, which is slow to import.

        found += add_bodies(scene, document, structure)
    if document.json.get("animations"):
        from .animations import add_animations

        found += add_animations(scene, document)
    return scene, [*found, *document.missing_buffers()]


def _graph_list(
    extension: object, faults: Faults
) -> tuple[list[tuple[Json | None, str]], int | None]:
    """Return each graph with its location, and the default's index if that is valid."""
    if extension is None:
        return [], 0
    if not isinstance(extension, dict):
        faults.expected("an object", extension, ROOT)
        return [], 0
    if "graphs" not in extension:
        if "nodes" in extension:
            message = (
                'This graph follows the 2024 draft of KHR_interactivity, which had no "graphs" '
                'or "declarations". Export it again with a current tool.'
            )
            faults.error("draft-2024", message, ROOT)
        else:
            faults.error("missing-property", f"{quote('graphs')} is required.", ROOT)
        return [], 0
    if isinstance(extension["graphs"], list) and len(extension["graphs"]) > limits.GRAPHS:
        faults.error("size-limit", f"There are more than {limits.GRAPHS:,} graphs.", ROOT)
        return [], 0
    sources = [(item, at) for _, item, at in faults.members(extension, "graphs", list, ROOT)]
    if "graph" not in extension:
        return sources, 0
    return sources, faults.index(extension, "graph", len(sources), "graphs", ROOT)


def read_graph(
    source: Json, location: str, structure: DocumentStructure, faults: Faults, log: RepairLog | None
) -> Graph | None:
    """Return a graph, or None if it adds an error to `faults`. With `log`, it is repaired."""
    graph, errors, repaired = Graph(TRAITS, SCHEDULE, location), faults.errors, None
    with suppress(TooManyFaultsError):
        for key in ("types", "variables", "events", "declarations", "nodes"):
            if isinstance(items := source.get(key), list) and len(items) > limits.GRAPH_NODES:
                message = f"The graph has more than {limits.GRAPH_NODES:,} {key}."
                faults.error("size-limit", message, f"{location}/{key}")
                return None
        repaired = repair_graph(source, location, log) if log else None
        header = GraphHeader(source, graph, faults, structure.reference, repaired)
        GltfNodeReader(graph, header, faults).read(source)
    if faults.errors > errors:
        return None
    if log and repaired and repaired.is_older:
        repair_scene(graph, structure, log)
    return graph
