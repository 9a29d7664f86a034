"""What an imported graph names, and the scene lacks. The compiler says the same of a tree."""

from collections.abc import Iterable

from ...core import Diagnostic
from ...core.formats.gltf.references import references
from ...core.graph import Graph
from ...core.scene.model import NODES
from ..scene_map.model import SceneMap
from .format_adapter import adapters_of
from .scene_mapper import SceneMapper

UNBOUND = "The graph names this, but it is bound to nothing. Choose something under Bindings."
DELETED = "The graph names this, but it has been deleted. Choose another under Bindings."
REPLACED = "The graph names this, but no object has it any more. Choose another under Bindings."


def named_by(graphs: Iterable[Graph], scene_map: SceneMap, or_computed: bool = True) -> list[str]:
    """Return the pointers of the nodes, materials and so on that graphs name, or may compute."""
    named = {(each.collection, each.member) for graph in graphs for each in references(graph)}
    parts = ((each, *each.rpartition("/")[::2]) for each in scene_map.blocks_by_owner())
    return [
        owner
        for owner, collection, key in parts
        if (collection, int(key)) in named or (or_computed and (collection, None) in named)
    ]


def lost_targets(mapper: SceneMapper, graphs: Iterable[Graph]) -> list[Diagnostic]:
    """Return a warning for each thing that graphs name, and that is gone or unbound."""
    imported, graphs, blocks = mapper.document.imported, list(graphs), mapper.scopes.blocks
    if not (graphs and all(a.reports_missing_objects for a in adapters_of(imported.formats))):
        return []
    owners, messages = mapper.map.blocks_by_owner(), {}
    if mapper.map.is_attached:
        counts = {collection: len(names) for collection, names in imported.scene.names.items()}
        for each in named_by(graphs, mapper.map):
            collection, _, index = each.rpartition("/")
            if int(index) < counts[collection] and not (
                owners[each] or each in imported.scene.animations
            ):
                messages[each] = UNBOUND
    gone = {f"{NODES}/{index}" for index in mapper.nodes.gone}
    gone |= {each for each, uids in owners.items() if uids and not blocks.all(uids)}
    if gone or mapper.members.replaced:
        named = named_by(graphs, mapper.map, or_computed=False)
        messages |= {each: REPLACED for each in named if each in mapper.members.replaced}
        messages |= {each: DELETED for each in named if each in gone}
    return [Diagnostic("not-shown", "warning", text, owner) for owner, text in messages.items()]
