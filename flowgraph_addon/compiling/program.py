"""A program: one graph, the object model that it acts on, and the Blender data behind that.

Play and the export both start from it. Building one changes nothing in the .blend.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from bpy.types import Material, Scene

from ...core import ALL_GRAPHS, Asset, Diagnostic, gc_pause
from ...core.authoring.compiler import Compiled, compile_behaviours
from ...core.authoring.model import Instance, Use
from ...core.authoring.simultaneous import simultaneous_animations
from ...core.formats.gltf.document import Document, Json
from ...core.formats.gltf.read_only_properties import ROOT
from ...core.formats.gltf.reader import TRAITS
from ...core.formats.gltf.references import references, watched_nodes
from ...core.formats.merged_graphs import merger_of
from ...core.formats.stored_copy import without_geometry
from ...core.graph import Graph
from ...core.scene.model import NODES, VISIBLE, SceneModel
from ...core.scene_usage import used
from ...core.values import Value
from ..bindings import fcurves
from ..bindings.binding import BindingContext
from ..scene_map.blocks import Blocks
from ..scene_map.dependencies import has_driven_visibility
from ..scene_map.model import Place, SceneMap
from ..storage.import_record import read_record
from ..storage.sources import load_repaired
from .edited_graphs import edited_tree
from .first_keys import FirstKey, first_keys
from .followers import Followers, find_followers
from .format_adapter import FormatAdapter, adapters_of
from .joint_clips import join_clips
from .lost_targets import lost_targets
from .program_sources import ProgramSource, sources_in, uses_in
from .sampling import ActionSampler
from .scene_document import EMPTY, SceneDocument
from .scene_mapper import SceneMapper
from .scopes import Scopes
from .unplayed_curves import hidden_children, lost_shear, unplayed_curves
from .unplayed_looks import lost_colours, unplayed_looks

__all__ = ["Program", "ProgramBuilder", "ProgramSource", "build_program", "sources_in"]


@dataclass
class Program:
    """All that is needed to play or export one source. It holds no Blender data."""

    uid: int
    instance: Instance
    name: str
    asset: Asset
    graph_index: int
    scene_map: SceneMap
    text: str
    """The glTF that the asset's scene was read from."""
    uses: Sequence[Use] = ()
    """What the playing graph was compiled from, if it was."""
    compiled_graphs: dict[int, Compiled] = field(default_factory=dict)
    followers: Followers = field(default_factory=Followers)
    played: list[tuple[int, int]] = field(default_factory=list)
    """Each data-block that the graph plays an Action on, with that Action."""
    poses: dict[str, Value] = field(default_factory=dict)
    """By pointer, the initial values that Play has to write: first keys, and frozen poses."""
    first_keys: list[FirstKey] = field(default_factory=list)
    """Blender's values for those first keys, if the program holds some shapes."""
    constrained: dict[str, Value] = field(default_factory=dict)
    """By pointer, the transforms that constraints give to what the graph never moves."""
    warnings: list[Diagnostic] = field(default_factory=list)
    has_bodies: bool = False
    """Whether it uses physics, and so has whatever rigid bodies the scene has."""

    @property
    def compiled(self) -> Compiled | None:
        """The playing graph's compile result; None for an imported graph that is not edited."""
        return self.compiled_graphs.get(self.graph_index)

    @property
    def model(self) -> SceneModel:
        return self.asset.scene_of(self.graph_index)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [*self.asset.diagnostics, *self.warnings]

    def bind(self, scene: Scene, blocks: Blocks | None = None) -> BindingContext:
        """Return the scene map with the data that it names."""
        return BindingContext(self.scene_map, self.model, scene, blocks or Blocks(), True)


def build_program(source: ProgramSource, scene: Scene) -> Program:
    """Build a program from the scene as it is. Raises FlowgraphError for an unreadable source."""
    return ProgramBuilder(source, Scopes(scene)).build()


def uses_by_graph(source: ProgramSource, scene: Scene) -> dict[int, list[Use]]:
    """Return the behaviours of each of a source's graphs that has to be compiled."""
    if (stored := source.stored) is None:
        return {0: uses_in(scene)}
    trees = {index: edited_tree(stored, index) for index in range(stored.graph_count())}
    return {index: [Use(tree, instance=source.instance)] for index, tree in trees.items() if tree}


def playing_uses(uses: dict[int, list[Use]], graph: int) -> list[Use]:
    """Return those of a source's behaviours, by graph, that run when one of its graphs plays."""
    return [use for index, own in uses.items() if graph in (index, ALL_GRAPHS) for use in own]


class ProgramBuilder:
    """Builds one program. It must not be kept across an undo."""

    def __init__(
        self,
        source: ProgramSource,
        scopes: Scopes,
        graph: int | None = None,
        earlier: SceneMap | None = None,
    ) -> None:
        """`earlier` is the map of a run that is to go on, whose indices are kept."""
        self._source, stored = source, source.stored
        self._earlier_places = [*earlier.places] if earlier and not stored else []
        self._graph_index = stored.chosen_graph if stored and graph is None else graph or 0
        scene_map = read_record(stored) if stored else SceneMap()
        scene_map.instance = source.instance
        document = SceneDocument(
            stored.source if stored else EMPTY, earlier.added if earlier else {}
        )
        scene_map.added, is_exported = document.added, stored is None or stored.is_editable
        self.mapper = SceneMapper(scene_map, document, scopes, is_exported)

    @gc_pause.paused()
    def build(self, samples: bool = True) -> Program:
        """Map, compile and sample. Without `samples`, the result cannot be played."""
        mapper, document, source = self.mapper, self.mapper.document, self._source
        uses = uses_by_graph(source, mapper.scopes.scene)
        compiled = {index: self.compile_uses(each) for index, each in uses.items()}
        graphs = dict(enumerate(document.imported.graphs))
        graphs |= {index: each.graph for index, each in compiled.items()}
        present = [each for each in graphs.values() if each]
        has_bodies = document.came_with_bodies or any(
            FormatAdapter.of(each.format).uses_bodies(each) for each in present
        )
        moving = mapper.bodies.describe(is_exact=samples) if has_bodies else []
        if mapper.bodies.keep_shapes():
            compiled = {index: self.compile_uses(each) for index, each in uses.items()}
            graphs |= {index: each.graph for index, each in compiled.items()}
            present = [each for each in graphs.values() if each]
        for adapter in adapters_of(document.imported.formats):
            adapter.describe_scene(mapper)
        followers = self._map_the_rest(present, compiled, moving)
        key = source.uid, source.instance
        sampler = ActionSampler(mapper, followers, key) if samples else None
        written = {each for graph in present for each in used(graph, "writes")}
        has_data = (sampler and sampler.write_animations(written)) or has_bodies
        text = without_geometry(Document(document.root)) if has_data else document.text()
        root, asset = load_repaired(text)
        if has_bodies and asset.diagnostics:
            asset = replace(asset, diagnostics=[*map(mapper.bodies.with_names, asset.diagnostics)])
        asset = _with_graphs(root, asset, compiled)
        program = Program(
            source.uid, source.instance, source.name, asset, self._graph_index, mapper.map, text
        )
        program.uses, program.compiled_graphs = playing_uses(uses, self._graph_index), compiled
        program.followers, frozen = followers, {f"{NODES}/{each}" for each in followers.frozen}
        for pointer, value in (sampler.constrained_poses if sampler else {}).items():
            is_frozen = pointer.rpartition("/")[0] in frozen
            (program.poses if is_frozen else program.constrained)[pointer] = value
        program.has_bodies = has_bodies
        self._note_played(program)
        unedited = (each for i, each in graphs.items() if each and i not in compiled)
        program.warnings = [*lost_targets(mapper, unedited), *unplayed_curves(mapper)]
        program.warnings += (*unplayed_looks(mapper, program.model), *lost_colours(mapper))
        program.warnings += (*hidden_children(mapper), *mapper.bodies.warnings)
        program.warnings += lost_shear(mapper, sampler.sheared if sampler else ())
        return program

    def compile_uses(self, uses: Sequence[Use]) -> Compiled:
        """Compile some behaviours, and again if later ones have changed what earlier ones mean."""
        while True:
            self.mapper.looks.is_outdated = False
            compiled = compile_behaviours(uses, self.mapper)
            if not self.mapper.looks.is_outdated:
                return compiled

    def _map_the_rest(
        self, graphs: list[Graph], compiled: dict[int, Compiled], moving: list[int]
    ) -> Followers:
        """Map what lies below the nodes that graphs name, and what follows those or `moving`."""
        mapper, document = self.mapper, self.mapper.document
        for instance, uid, _ in self._earlier_places:  # Each keeps the pose that it has.
            if block := mapper.scopes.find(uid, instance):
                mapper.include(block, instance)
        named = [each for graph in graphs for each in references(graph)]
        nodes = {e.member for e in named if e.collection == NODES and e.member is not None}
        nodes = {each for each in nodes if each < len(mapper.map.nodes)}
        mapper.nodes.adopt(sorted({*range(mapper.nodes.imported_count), *nodes}))
        mapper.nodes.follow_file_parents(
            {*watched_nodes(graphs), *self._with_animated_visibility()}
        )
        written = [each for graph in graphs for each in used(graph, "writes")]
        written += [f"{NODES}/{each}/translation" for each in moving]
        followers = find_followers(mapper, written) if mapper.is_exported else Followers()
        together = [e for each in compiled.values() for e in simultaneous_animations(each.graph)]
        join_clips(mapper, together, followers)
        own = dict.fromkeys(p for each in compiled.values() for p in used(each.graph, "names"))
        mapper.members.describe_materials(own, self._animated_materials())
        for pointer in own:
            document.provide(pointer)
        shown = nodes.intersection(e.member for e in named if e.pointer.endswith(f"/{VISIBLE}"))
        mapper.nodes.follow_hide_render({*shown, *self._with_animated_visibility()})
        document.finish()
        return followers

    def _animated_materials(self) -> set[Material]:
        clips = self.mapper.clips.values()
        blocks = (each for clip in clips for each in (*clip.users, *clip.followers))
        return {each for each in blocks if isinstance(each, Material)}

    def _with_animated_visibility(self) -> Iterable[int]:
        places = self.mapper.map.places
        for clip in self.mapper.clips.values():
            for block, assignment in clip.users.items():
                curves = fcurves.action_curves(assignment)
                place = Place(clip.instance, block.session_uid)
                if curves and curves.find("hide_render") and place in places:
                    yield places[place]
            for each in (each for each in clip.followers if has_driven_visibility(each)):
                if (place := Place(clip.instance, each.session_uid)) in places:
                    yield places[place]

    def _note_played(self, program: Program) -> None:
        """Whatever has a played Action assigned waits in the pose of that Action's first key."""
        model, values = program.model, list(program.model.initial)
        for index, clip in self.mapper.clips.items():
            program.played += [(b.session_uid, a.action.session_uid) for b, a in clip.users.items()]
            animation = model.animations.get(f"/animations/{index}")
            if animation and any(fcurves.is_playing(b, a.action) for b, a in clip.users.items()):
                animation.apply(0.0, values)
                if program.followers.holds_shapes:
                    program.first_keys += first_keys(clip, self.mapper.scopes.scene)
                program.poses |= {model.pointers[slot]: values[slot] for slot in animation.slots}


def _with_graphs(root: Json, asset: Asset, compiled: dict[int, Compiled]) -> Asset:
    """Return an asset with compiled graphs in the place of its own, and their diagnostics."""
    if not compiled:
        return asset
    graphs, replaced = asset.graphs or [None], tuple(f"{ROOT}/graphs/{i}/" for i in compiled)
    graphs, found = (
        [*graphs],
        [d for d in asset.diagnostics if not f"{d.location}/".startswith(replaced)],
    )
    for index, each in compiled.items():
        has_errors = any(fault.severity == "error" for fault in each.diagnostics)
        graphs[index] = None if has_errors else each.graph
        found += each.diagnostics
    formats = asset.formats or [TRAITS]
    asset = replace(asset, graphs=graphs, formats=formats, diagnostics=found, has_extension=True)
    asset.merged = merger_of(root, asset, {i: e.to_json_with_sources for i, e in compiled.items()})
    return asset
