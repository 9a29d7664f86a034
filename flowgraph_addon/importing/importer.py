"""Hooks for the stock glTF importer. They act only on graphs, node flags and rigid bodies."""

import json
from copy import copy
from pathlib import Path
from types import SimpleNamespace

import bpy
from bpy.types import Collection, Material, Object, Scene

from ...core import FlowgraphError, gc_pause
from ...core.diagnostics import printable
from ...core.formats.gltf import open_document
from ...core.formats.gltf.physics.writing import remove_bodies
from ...core.formats.gltf.properties import FLAGS, PHYSICS, SHAPES
from ...core.formats.gltf.read_only_properties import DocumentStructure
from ...core.formats.gltf.reader import read_scene
from ...core.formats.stored_copy import without_geometry
from ...core.scene.model import VISIBLE
from ...core.scene_usage import changed_slots, read_slots
from ..bindings.binding import BindingContext
from ..bindings.scene_sync import SceneSync
from ..compiling.format_adapter import FormatAdapter
from ..nodes.typed_api import given
from ..scene_map.blocks import Blocks
from ..scene_map.model import IDENTITY, SceneMap
from ..storage.import_record import read_record
from ..storage.sources import load_source
from ..storage.stored import FORMAT, StoredAsset
from . import materials
from .body_import import BodyImport
from .deferred_reading import can_defer, fault_warning, read_soon
from .fatal_channels import hide_fatal_channels
from .flag_animations import import_flag_animations
from .flag_import import import_flags, store_flags
from .record_writer import RecordWriter, objects_of
from .stock import (
    OBJECT,
    AnimationOptions,
    ParsedMaterial,
    StockImporter,
    VirtualNode,
    scene_collections,
)


class ImportHooks:
    """What Blender's glTF importer calls as it works. It dictates the methods' names."""

    @property
    def extensions(self) -> list[SimpleNamespace]:
        """The extensions that Flowgraph handles. The importer refuses unknown required ones."""
        return [
            SimpleNamespace(name=name, required=True)
            for name in (*_graph_extensions(), *FLAGS.values(), PHYSICS, SHAPES)
        ]

    def __init__(self) -> None:
        self._file: _FileImport | None = None
        self._bodies: BodyImport | None = None
        self._node_indices: dict[int, int] = {}

    def gather_import_gltf_before_hook(self, gltf: StockImporter) -> None:
        """Read the file's graph and bodies, if it has any, before any data-block is made."""
        self._file = self._bodies = None
        if any(PHYSICS in (each.extensions or ()) for each in gltf.data.nodes or ()):
            self._node_indices = {id(each): i for i, each in enumerate(gltf.data.nodes)}
            try:
                self._bodies = BodyImport(gltf, open_document(gltf.filename))
                faults = self._bodies.faults
            except FlowgraphError as fault:
                faults = fault.diagnostics
            for each in faults[:1]:
                _warn(gltf, f"Not all of the physics was imported. {each.plain_text()}")
        if not _graph_extensions().isdisjoint(gltf.data.extensions or ()):
            try:
                self._file = _FileImport(gltf)
            except FlowgraphError as fault:
                _warn(gltf, f"The graph was not imported. {fault.diagnostics[0].plain_text()}")

    def gather_import_material_after_hook(
        self, source: ParsedMaterial, _vertex_colour: object, material: Material, _gltf: object
    ) -> None:
        """Note which Blender material was made for a glTF material."""
        if file := self._file:
            file.materials.setdefault(file.material_index[id(source)], []).append(material)

    def gather_import_node_before_hook(
        self, vnode: VirtualNode, _node: object, gltf: StockImporter
    ) -> None:
        """Have a node whose morph weights a graph changes get its own mesh."""
        # Shape keys belong to the mesh, and this makes the importer give the node one of its own.
        if self._file and vnode.mesh_node_idx in self._file.morphing:
            gltf.data.nodes[vnode.mesh_node_idx].weight_animation = True

    def gather_import_node_after_hook(
        self, vnode: VirtualNode, node: object, _object: Object, _gltf: StockImporter
    ) -> None:
        """Make an object fit to be a rigid body, if its node is one."""
        if self._bodies and id(node) in self._node_indices:
            self._bodies.give_mesh(self._node_indices[id(node)], vnode)

    def gather_import_animations(
        self, _animations: object, options: AnimationOptions, _gltf: StockImporter
    ) -> None:
        """Keep the first animation from playing by itself, as the graph starts animations."""
        if self._file:
            options.restore_first_anim = False

    def gather_import_scene_after_animation_hook(
        self, _source: object, scene: Scene, gltf: StockImporter
    ) -> None:
        """Store the asset, or only the node flags of a file without a graph."""
        if self._bodies:
            self._bodies.finish(scene)
        if self._file:
            self._file.finish(scene)
        elif layer := bpy.context.view_layer:
            import_flags(gltf, layer)
            try:
                import_flag_animations(gltf, layer)
            except FlowgraphError as fault:
                why = fault.diagnostics[0].plain_text()
                _warn(gltf, f"The animations of node flags were not imported. {why}")


def _graph_extensions() -> set[str]:
    """Return the extensions that hold a graph which an import takes."""
    return {each.format.extension for each in FormatAdapter.every() if each.is_imported}


def _warn(gltf: StockImporter, message: str) -> None:
    gltf.log.warning(printable(f"Flowgraph: {message}"), popup=True)


class _FileImport:
    """The import of one file that has a graph."""

    @gc_pause.paused()
    def __init__(self, gltf: StockImporter) -> None:
        """Read the file, and give the importer stand-ins for the materials that graphs change."""
        self._gltf = gltf
        self._parent = given(bpy.context.collection)
        document = open_document(gltf.filename)
        remove_bodies(document.json)  # The objects hold them from now on.
        self._source = without_geometry(document)
        self._asset = asset = (
            None if can_defer(document.json, self._source) else load_source(self._source)
        )
        if asset:
            self._model, graphs = asset.scene, list(filter(None, asset.graphs))
            changed = {slot for graph in graphs for slot in changed_slots(graph, asset.scene)}
            self._used = changed.union(*(read_slots(graph, asset.scene) for graph in graphs))
        else:
            self._model = model = read_scene(document, DocumentStructure(document.json))[0]
            changed = {slot for each in model.animations.values() for slot in each.slots}
            self._used = changed.union(*map(model.transform_slots, range(len(model.nodes))))
        pointers = self._model.pointers
        keys = [pointers[slot].split("/", 3) for slot in changed]
        self.morphing = {int(k[2]) for k in keys if k[1] == "nodes" and k[3].startswith("weights")}
        paths: dict[int, list[str]] = {}
        for key in (key for key in keys if key[1] == "materials"):
            paths.setdefault(int(key[2]), []).append(key[3])
        for index, source in enumerate(document.json.get("materials") or ()):
            stand_ins = materials.stand_in_paths(paths.get(index, ()))
            self._used.update(self._model.stored[f"/materials/{index}/{p}"].slot for p in stand_ins)
            if (prepared := materials.prepared(source, stand_ins)) != source:
                gltf.data.materials[index] = gltf.data.materials[index].from_dict(prepared)
        hide_fatal_channels(gltf, document.json)
        self.material_index = {id(each): i for i, each in enumerate(gltf.data.materials or ())}
        self.materials: dict[int, list[Material]] = {}

    @gc_pause.paused()
    def finish(self, scene: Scene) -> None:
        """Put the imported objects in a collection that stores the asset, in its initial state."""
        gltf, name = self._gltf, Path(self._gltf.filename).stem
        collection = bpy.data.collections.new(name)
        self._parent.children.link(collection)
        shown = self._model.shown
        self._move_objects(collection, shown, scene)
        stored: StoredAsset = collection.flowgraph  # type: ignore[attr-defined]
        layout = RecordWriter(gltf, stored).write(self._add_root(collection), self.materials)
        stored.source, stored.layout = self._source, json.dumps(layout)
        stored.graph, stored.format = self._asset.default_graph if self._asset else 0, FORMAT
        model = self._model
        if not all(model.initial[slot] for slot in model.flags[VISIBLE].values()):
            for layer in scene.view_layers:  # An object has no eye to close until then.
                layer.update()
        store_flags(gltf)
        self._settle(read_record(stored, model), scene)
        if self._asset is None:
            read_soon(stored)
        elif warning := fault_warning(self._asset):
            _warn(gltf, warning)

    def _settle(self, record: SceneMap, scene: Scene) -> None:
        """Give what graphs use the file's values. The importer has done that for plain objects."""
        model = self._model
        plain = (
            index
            for index, node in enumerate(record.nodes)
            if not (node.rest or node.offset or model.nodes[index].basis)
            and node.after == node.before == IDENTITY
        )
        used = self._used.difference(*map(model.transform_slots, plain))
        SceneSync(BindingContext(record, model, scene, Blocks(), True)).settle(used)

    def _move_objects(self, collection: Collection, shown: set[int], scene: Scene) -> None:
        """Move the default scene's objects into the collection, and hide the file's others."""
        gltf = self._gltf
        others: Collection | None = None
        by_scene = scene_collections(gltf)
        parents = {
            given(scene.collection),
            self._parent,
            by_scene.get(gltf.data.scene or 0, self._parent),
        }
        if not gltf.data.scenes and None in by_scene:
            parents.add(by_scene[None])
        contents = {parent: set(parent.objects) for parent in parents}
        placed = {
            each: i in shown
            for i in range(len(gltf.data.nodes or ()))
            for each in objects_of(gltf, i)
        }
        if root := getattr(gltf.vnodes["root"], "blender_object", None):
            placed[root] = True
        for each, is_shown in placed.items():
            found = [parent for parent in parents if each in contents[parent]]
            if found and not is_shown and others is None:
                others = bpy.data.collections.new("Outside the Scene")
                others.hide_viewport = others.hide_render = True
                collection.children.link(others)
            if found:
                (collection if is_shown else given(others)).objects.link(each)
            for parent in found:
                parent.objects.unlink(each)

    def _add_root(self, collection: Collection) -> Object:
        """Add the empty that stands for glTF's global space, as the parent of the whole asset."""
        vnodes = self._gltf.vnodes
        root = bpy.data.objects.new(f"{collection.name} Root", None)
        root.empty_display_size = 0.1
        collection.objects.link(root)
        for vnode in vnodes.values():
            if (each := getattr(vnode, "blender_object", None)) and each.parent is None:
                each.parent = root
        # The importer ends by selecting the objects of its virtual nodes.
        vnodes["flowgraph"] = selected = copy(vnodes["root"])
        selected.type, selected.blender_object = OBJECT, root
        return root
