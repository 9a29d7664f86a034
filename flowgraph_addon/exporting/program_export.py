"""One program on its way into an exported file."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bpy.types import Light, Material, Object

from ...core import Diagnostic, FlowgraphError
from ...core.formats.gltf.document import EXTENSION, Document, Json
from ...core.formats.gltf.exporting.copying import copy_json
from ...core.formats.gltf.exporting.matches import GraphScene, MemberMatch, NodeMatch, VertexInputs
from ...core.formats.gltf.exporting.morphs import ordered_nodes
from ...core.formats.gltf.keyframes import Keyframes, rekey
from ...core.formats.gltf.physics.writing import LISTS
from ...core.formats.gltf.read_only_properties import value_at
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS, OWNER, references
from ...core.formats.gltf.upgrade import rewrite_to_specification
from ...core.formats.stored_copy import without_geometry
from ...core.scene.model import NODES, VISIBLE
from ...core.view.names import Names
from ..bindings.authored_values import Override
from ..bindings.binding import BindingContext
from ..bindings.fields import Field
from ..bindings.lights_and_cameras import power_per_intensity
from ..bindings.material_copies import needs_copy, prepare_copy
from ..bindings.scene_sync import SceneSync
from ..compiling.format_adapter import FormatAdapter
from ..compiling.lost_targets import DELETED
from ..compiling.objects import object_names
from ..compiling.program import ProgramBuilder
from ..compiling.program_sources import ProgramSource
from ..compiling.scopes import Scopes
from ..nodes.typed_api import given
from ..scene_map import coordinates
from ..scene_map.blocks import TEMPORARY
from ..scene_map.copying import temporary_copy
from ..scene_map.model import MappedNode, Place, Role
from ..storage.sources import load_repaired, parse_source
from .exported_scene import ExportedScene
from .vertex_inputs import vertex_inputs

SMALLEST_SCALE = 1e-3


class ProgramExport:
    """Reads a program from Blender before the exporter poses the scene, and matches it later."""

    def __init__(
        self, source: ProgramSource, scopes: Scopes, lighting: str, also_placed: set[int]
    ) -> None:
        """Raises FlowgraphError if the program cannot be exported.

        `also_placed` has objects to which the exporter would give another pose than Play shows.
        """
        self._also_placed = also_placed
        self._builder, self.blocks = ProgramBuilder(source, scopes), scopes.blocks
        self.program = program = self._builder.build()
        self._map, self._is_own = program.scene_map, source.stored is None
        count = sum(each.is_editable for each in program.asset.formats)
        asset = replace(program.asset, graphs=program.asset.graphs[:count])
        asset.default_graph = program.graph_index if program.graph_index < count else 0
        if asset.errors:
            raise FlowgraphError(*asset.errors)
        names = self._builder.mapper.document.imported.scene.names
        self.scene = GraphScene(program.name, {}, asset, [], list(asset.scene.initial))
        self.scene.imported = {collection: len(each) for collection, each in names.items()}
        self.scene.imported = {**self.scene.imported, "/skins": len(self._skins())}
        source_root = (
            parse_source(source.stored.source) if source.stored and program.has_bodies else {}
        )
        self.scene.imported |= {each: len(value_at(source_root, each) or ()) for each in LISTS}
        self.scene.unit, self.scene.intensity_factors = self._map.unit, self._factors(lighting)
        has_lost = any(each.message == DELETED for each in program.warnings)
        self.scene.is_edited = has_lost or bool(program.compiled_graphs)
        self._read_values()
        self._frames = [self._frame(each) for each in self._map.nodes]

    def uses(self, kind: str) -> bool:
        """Whether a graph names a `LIGHT` or a `CAMERA`, or plays an Action on one."""
        collection, every = LIGHTS if kind == "LIGHT" else CAMERAS, self._map.nodes
        named = (each for graph in self.scene.read_graphs for each in references(graph))
        nodes = {e.member for e in named if e.collection == NODES}.intersection(range(len(every)))
        uids = [uid for index in nodes if index is not None for uid in every[index].parts]
        blocks = self.blocks.all([*uids, *(uid for uid, _ in self.program.played)])
        has_object = any(isinstance(each, Object) and each.type == kind for each in blocks)
        return has_object or any(c == collection for c, _ in self.scene.named)

    def invisible(self) -> set[int]:
        """Return the objects that start invisible, and that the graph may show."""
        model, scene = self.program.model, self.scene
        hidden = [
            i for i, s in model.flags[VISIBLE].items() if s in scene.used and not scene.values[s]
        ]
        return {uid for i in model.subtree(*hidden) for uid in self._map.nodes[i].parts}

    def morphed_objects(self) -> Iterator[int]:
        """Yield the objects whose shape keys a graph may read or change."""
        stored = self.program.model.stored
        for index, node in enumerate(self._map.nodes):
            weights = (stored.get(f"/nodes/{index}/weights/{k}") for k in range(len(node.morphs)))
            if any(each and each.slot in self.scene.used for each in weights):
                yield from node.parts

    def morph_orders(self) -> Iterator[tuple[Place, list[str | None]]]:
        """Yield the objects whose morph targets the file is to have in some order, with that."""
        nodes = self._map.nodes
        for index in ordered_nodes(self.scene, (len(each.morphs) for each in nodes)):
            names = [each and each.name for each in nodes[index].morphs]
            yield from ((Place(nodes[index].instance, uid), names) for uid in nodes[index].parts)

    def without_zero_scales(self) -> Iterator[Override]:
        """Yield a size for what the graph scales up from nothing. The file gets the graph's.

        The exporter measures children and skins through their parents' matrices.
        """
        for node in map(self._map.nodes.__getitem__, self._with_used_transforms()):
            each, names = self.blocks.get(node.carrier), ["scale"]
            names += () if node.bone else ("delta_scale",)
            for scale in (Field(each, name, node.bone) for name in names if each):
                if min(map(abs, sizes := scale.get())) < SMALLEST_SCALE:
                    yield scale, [1.0 if abs(size) < SMALLEST_SCALE else size for size in sizes]

    def variant_materials(self) -> list[Material]:
        """Return the materials that the graph can switch objects to."""
        indices = {i for each in self._map.nodes for i in each.materials if i is not None}
        members = self._map.members[MATERIALS]
        return self.blocks.all(members[index].blocks[0] for index in sorted(indices))

    def switched_objects(self) -> Iterator[tuple[Object, Material]]:
        """Yield each object with each material that the graph can switch it to."""
        members = self._map.members[MATERIALS]
        for look, node in zip(self._map.nodes, self.program.model.nodes, strict=False):
            if look.materials and node.parent is not None:
                each = self.blocks.get(self._map.nodes[node.parent].object)
                indices = dict.fromkeys(i for i in look.materials if i is not None)
                yield from ((each, self.blocks.get(members[i].blocks[0])) for i in indices)

    def narrow(self, exported: ExportedScene, is_whole: bool) -> bool:
        """Leave out the behaviours of what is not exported. Returns whether anything is left."""
        if not self._is_own:
            places = [
                each.place for each in self._map.nodes[: self.scene.imported[NODES]] if each.object
            ]
            return any(each in exported.nodes for each in places) or (is_whole and not places)
        uses, owners = self.program.uses, {(p.instance, p.object) for p in exported.nodes}
        kept = [
            u
            for u in uses
            if (u.owner and (u.instance, u.owner.id) in owners) or (not u.owner and is_whole)
        ]
        self._builder.mapper.exported = exported.nodes
        if len(kept) < len(uses) or self.program.compiled_graphs[0].lists_objects:
            compiled = self.program.compiled_graphs[0] = self._builder.compile_uses(kept)
            self.scene = replace(
                self.scene, asset=replace(self.scene.asset, graphs=[compiled.graph])
            )
        return bool(kept)

    @property
    def has_bodies(self) -> bool:
        """Whether what is left of the program uses physics, in a scene that has bodies."""
        is_used = any(FormatAdapter.of(g.format).uses_bodies(g) for g in self.scene.read_graphs)
        came_with = not self._is_own and self.program.has_bodies
        return (is_used or came_with) and self.program.model.bodies is not None

    def bring_bodies(self, exported: ExportedScene, is_whole: bool) -> None:
        """Have the file get its bodies from this program. A whole one has the hidden ones too."""
        model, nodes = self.program.model, self._map.nodes
        found = given(model.bodies).described_nodes

        def is_exported(index: int) -> bool:
            objects = (nodes[each].place for each in model.ancestry(index) if nodes[each].object)
            return is_whole or next(objects) in exported.nodes

        self.scene = replace(self.scene, bodies=set(filter(is_exported, found)))

    def left_out(self, exported: ExportedScene) -> Iterator[Diagnostic]:
        """Yield what a graph names but the options leave out. A warning if it only may name it."""
        nodes = [
            i for i, n in enumerate(self._map.nodes) if n.object and n.place not in exported.nodes
        ]
        missing = {
            i for i in nodes if i in self.program.model.shown and not self._map.nodes[i].bone
        }
        own = object_names(self._map, self.blocks) if missing else {}
        present = {*range(len(self._map.nodes))}.difference(nodes) if missing else set()
        kept = (each for each in present if self._map.nodes[each].object)
        above = {each for index in kept for each in self.program.model.ancestry(index)}
        surfaces = [i for i in missing if self.blocks.get(self._map.nodes[i].object).type == "MESH"]
        for graph in self.scene.read_graphs if missing else ():
            names = Names(graph, self.program.model, own)
            for node, collection, index, pointer in references(graph):
                if collection == NODES and index in missing:
                    if index in above and pointer.endswith("/globalMatrix"):
                        continue  # The join adds a node in its place.
                    what = f"{names.pointer(f'{NODES}/{index}')} is left out of the export"
                    message = f"{what}, but {names.mention(node)} uses it."
                    yield Diagnostic("not-exported", "error", message, graph.locate(node))
                elif collection == NODES and index is None and surfaces:
                    what = f"{names.node(min(surfaces))} is left out of the export"
                    message = f"{what}, and {names.mention(node)} may use it."
                    yield Diagnostic("not-exported", "warning", message, graph.locate(node))

    def buffers(self) -> dict[int | None, bytes]:
        """Finish the source, and return its data by view. That of accessors is under None."""
        source = self.scene.source = self._source()
        if not source.get("buffers"):
            return {}
        data = base64.b64decode(source["buffers"][0]["uri"].partition(",")[2])
        spans = [(each["byteOffset"], each["byteLength"]) for each in source["bufferViews"]]
        sampled = {
            each["bufferView"] for each in source.get("accessors", ()) if "bufferView" in each
        }
        found: dict[int | None, bytes] = {}
        if sampled:
            found[None] = data[: max(sum(spans[each]) for each in sampled)]
        others = [name for name in source.get("extensions", ()) if name != EXTENSION]
        if len(sampled) < len(spans) and any(
            name in json.dumps(self.scene.graphs) for name in others
        ):
            found |= {
                i: data[at : at + size] for i, (at, size) in enumerate(spans) if i not in sampled
            }
        return found

    def match(
        self, exported: ExportedScene, root: Json, views: dict[int | None, int]
    ) -> GraphScene:
        """Return the program's scene, with what each part of it has become in the file."""
        scene, indices = self.scene, exported.indices
        scene.samples, scene.views = (
            views.get(None),
            {i: v for i, v in views.items() if i is not None},
        )
        further = (i for i, n in enumerate(self._map.nodes) if n.carrier in self._also_placed)
        moved = self._with_used_transforms().union(further)
        scene.nodes = [
            self._node_match(i, i in moved, exported) for i in range(len(self._map.nodes))
        ]
        wrappers = (Place(self._map.instance, each) for each in self._map.wrappers)
        scene.wrappers = [indices[each] for each in wrappers if each in indices]
        items = exported.members
        scene.members = {
            collection: [
                MemberMatch([i for uid in each.blocks for i in items.get(uid, ())], each.users)
                for each in members
            ]
            for collection, members in self._map.members.items()
        }
        return scene

    def _skins(self) -> list[Any]:
        return [] if self._is_own else list(self._builder.mapper.document.root.get("skins", ()))

    def _factors(self, lighting: str) -> dict[int, float]:
        factors = {}
        for index, member in enumerate(self._map.members[LIGHTS]):
            for light in (
                each for each in self.blocks.all(member.blocks) if isinstance(each, Light)
            ):
                own = power_per_intensity(light, self._map.lighting)
                factors[index] = own / power_per_intensity(light, lighting)
        return {index: factor for index, factor in factors.items() if factor != 1}

    def _read_values(self) -> None:
        """Take the initial values from the scene, wherever they are not the program's already."""
        scene, model = self.scene, self.scene.asset.scene
        bound = self.program.bind(self._builder.mapper.scopes.scene, self.blocks)
        self._prepare_materials(bound)
        sync = SceneSync(bound)
        imported = {str(i) for i, each in enumerate(self._map.nodes) if each.role is Role.IMPORTED}
        keys = ((slot, pointer.split("/", 3)) for slot, pointer in enumerate(sync.pointers))
        slots = sorted(
            {*(s for s, key in keys if key[1] == "nodes" and key[2] in imported), *scene.used}
        )
        for slot, value in sync.read(sync.bindings(slots), scene.values):
            scene.values[slot] = value
        for pointer, value in (self.program.constrained | self.program.poses).items():
            scene.values[model.stored[pointer].slot] = value
        scene.known = {slot for slot in slots if any(b.decode for b in sync.bindings([slot]))}
        described = range(scene.imported[MATERIALS], len(self._map.members[MATERIALS]))
        own = tuple(f"{MATERIALS}/{index}/" for index in described)
        scene.known |= {slot for slot in scene.used if sync.pointers[slot].startswith(own)}

    def _prepare_materials(self, bound: BindingContext) -> None:
        """Read, as Play does, from a copy of each imported material that has lost a socket."""
        paths, pointers = defaultdict(list), bound.model.pointers
        for pointer in (pointers[slot] for slot in self.scene.used):
            if (match := OWNER.match(pointer)) and match[1] == MATERIALS:
                paths[int(match[2])].append(pointer[match.end() + 1 :])
        for index in (each for each in paths if each < self.scene.imported[MATERIALS]):
            for material, mode in bound.materials(index)[:1]:
                if needs_copy(material, paths[index], mode or "OPAQUE"):
                    bound.copies[MATERIALS, index] = [copy := temporary_copy(material)]
                    for group in prepare_copy(copy, paths[index], mode or "OPAQUE"):
                        group[TEMPORARY] = True

    def _frame(self, node: MappedNode) -> coordinates.Transform | None:
        each: Object | None = self.blocks.get(node.carrier)
        return coordinates.exported_frame(each, node, self._map.unit) if each else None

    def _source(self) -> Json:
        """Return the program's glTF in the file's units, and fill in its graphs."""
        shared, asset = load_repaired(self.program.text)
        source = copy_json(shared)
        compiled, scene = self.program.compiled_graphs, self.scene
        for index, graph in enumerate(scene.read_graphs):
            if index in compiled:
                scene.graphs.append(compiled[index].to_json(asset.scene))
            else:
                scene.graphs.append(source["extensions"][EXTENSION]["graphs"][index])
                rewrite_to_specification(scene.graphs[-1], graph, asset.scene)
        factors = {f"{LIGHTS}/{i}/intensity": each for i, each in scene.intensity_factors.items()}
        changes: dict[int, dict[str, Keyframes | None]] = {}
        for reference, animation in asset.scene.animations.items() if factors else ():
            for times, channel in ((t, c) for t, channels in animation.tracks for c in channels):
                if factor := factors.get(pointer := asset.scene.pointers[channel.target.slot]):
                    keys = Keyframes(times, channel.values * factor, channel.interpolation)
                    changes.setdefault(int(reference.rpartition("/")[2]), {})[pointer] = keys
        if not changes:
            return source
        rekey(source, asset.scene, changes)
        scaled: Json = json.loads(without_geometry(Document(source)))
        return scaled

    def _with_used_transforms(self) -> set[int]:
        """Return the nodes whose transform the graph or the physics uses."""
        nodes = enumerate(self.program.model.nodes)
        slots = ((i, range(n.translation, n.translation + (1 if n.basis else 3))) for i, n in nodes)
        used = {index for index, own in slots if not self.scene.used.isdisjoint(own)}
        return used | (self.scene.bodies or set())

    def _node_match(self, index: int, is_moved: bool, exported: ExportedScene) -> NodeMatch:
        node, indices = self._map.nodes[index], exported.indices
        parts = (
            Place(node.instance, each) for each in node.parts if each != node.object or node.bone
        )
        return NodeMatch(
            indices.get(node.place),
            [indices[each] for each in parts if each in indices],
            self._frames[index],
            # The exporter gives a bone its rest pose, where Play shows it as it is posed.
            is_fixed=is_moved or bool(node.bone) or node.is_on_skin or node.role is Role.IMPORTED,
            is_imported=node.role is Role.IMPORTED,
            is_offset=node.role in (Role.OFFSET, Role.TO_WORLD),
            is_outside=node.role is Role.TO_WORLD,
            morphs=[each and each.name for each in node.morphs],
            is_variant=node.role is Role.VARIANT,
            materials=self._by_primitive(index, exported),
            inputs=self._vertex_inputs(index),
            generated=exported.generated.get(node.place, ()),
        )

    def _vertex_inputs(self, index: int) -> dict[int, VertexInputs]:
        """Return what each material of a look reads of its object's mesh."""
        used = {each for each in self._map.nodes[index].materials if each is not None}
        if not used or (parent := self.program.model.nodes[index].parent) is None:
            return {}
        each, members = (
            self.blocks.get(self._map.nodes[parent].object),
            self._map.members[MATERIALS],
        )
        return {i: vertex_inputs(each, self.blocks.get(members[i].blocks[0])) for i in used}

    def _by_primitive(self, index: int, exported: ExportedScene) -> list[int | None]:
        """Return the materials of a look: one for all primitives, or else one for each."""
        by_slot, parent = self._map.nodes[index].materials, self.program.model.nodes[index].parent
        if parent is None or len(set(by_slot)) < 2:
            return by_slot[:1]
        owner = self._map.nodes[parent]
        places = (Place(owner.instance, each) for each in (owner.object, *owner.parts))
        slots: list[int] = next(filter(None, map(exported.primitive_slots, places)), [0])
        return [by_slot[min(each, len(by_slot) - 1)] for each in slots]
