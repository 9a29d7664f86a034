"""Hooks for the stock glTF exporter. They change no file without a graph or node flags."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Material, Mesh, Object, PoseBone, Scene

from ...core import FlowgraphError, gc_pause
from ...core.diagnostics import printable
from ...core.formats.gltf.document import Json
from ...core.formats.gltf.exporting.joining import ExportedFile, join
from ...core.formats.gltf.exporting.ordering import ForeignLink
from ..bindings import authored_values
from ..bodies.poses import switch_simulation_off
from ..compiling import overrides
from ..compiling.program_sources import ProgramSource, may_hold_deleted_objects
from ..compiling.scopes import Scopes
from ..nodes.typed_api import given
from ..scene_map.blocks import BAKED
from ..scene_map.model import Place
from . import (
    as_played,
    instances,
    morph_channels,
    omissions,
    options,
    relative_shape_keys,
    skins,
    stock,
)
from .deleted_objects import DeletedObjects
from .exported_scene import ExportedScene
from .flag_export import FlagExport
from .kept_poses import KeptPoses
from .packing import pack_after_writing
from .program_export import ProgramExport
from .spare_materials import SpareMaterials
from .staged_output import StagedOutput
from .stock import Settings, StockItem, StockNode, StockScene, StockTree, warn
from .vertex_colours import CarriedColours

LISTS_TEXTURES = "gltf_unused_textures"
"""Only with this option is the last hook called, which alone sees the JSON that is written."""
INFLUENCES, ALL_INFLUENCES = "gltf_vertex_influences_nb", "gltf_all_vertex_influences"
USUAL_INFLUENCES = 4
MOST_SAID = 5


class ExportHooks:
    """One export. The exporter calls the `gather` methods in the order in which they stand here."""

    def __init__(self) -> None:
        self._scene: Scene | None = None
        self._programs: list[ProgramExport] = []
        self._faulty: list[tuple[ProgramSource, FlowgraphError]] = []
        self._flags, self._exported = FlagExport(), ExportedScene()
        self._spare: SpareMaterials | None = None
        self._colours: CarriedColours | None = None
        self._poses = KeptPoses(())
        self._shown_frame = given(bpy.context.scene).frame_current
        self._on_other_frame = omissions.FrameChanges(set(), set())
        self._posed: dict[int, str] = {}
        self._deleted: DeletedObjects | None = None
        self._staged: StagedOutput | None = None
        self._home: Any = None
        self._carrier: StockItem | None = None
        self._foreign: set[ForeignLink] = set()
        self._skins: set[int] = set()
        self._lists_textures = self._is_refused = self._keeps_all_influences = False

    def begin(self, settings: Settings) -> None:
        """Build the programs. The scene is as authored, and the exporter has not yet posed it."""
        hooks = settings["gltf_user_extensions"]
        hooks.append(hooks.pop(hooks.index(self)))  # So we see what other add-ons have added.
        with self._refusing(settings):
            self._scene, sources = options.chosen_sources(settings)
            self._poses = KeptPoses(bpy.data.objects)
            if sources:
                self._build(self._scene, sources, settings["gltf_lighting_mode"])
            if any(each.has_bodies for each in self._programs):
                switch_simulation_off(self._scene)
                for layer in self._scene.view_layers:
                    layer.update()
            self._posed = omissions.posed_armatures() if self._programs else {}
            if self._programs:
                authored_values.override(overrides.original_materials(bpy.data.objects))
                authored_values.override(overrides.without_deleted_bones(bpy.data.objects))
            self._skins = {uid for e in self._programs for _, uid in e.program.followers.skins}
            self._keeps_all_influences = settings[ALL_INFLUENCES]
            for each in self._programs:
                options.include_what_is_named(each, settings)
                overrides.stop_played_actions(each.program, each.blocks)
                authored_values.override(overrides.at_first_keys(each.program, each.blocks))
                authored_values.override(overrides.enabled_in_viewports(each.program, each.blocks))
                authored_values.override(overrides.with_one_armature(each.program, each.blocks))
                authored_values.override(each.without_zero_scales())
                relative_shape_keys.make_plain(each.blocks.all(each.morphed_objects()))
            switched = [pair for each in self._programs for pair in each.switched_objects()]
            if (colours := CarriedColours(switched, settings)).is_needed:
                self._colours = colours
                hooks.insert(-1, colours)
            if materials := [m for each in self._programs for m in each.variant_materials()]:
                self._spare = SpareMaterials(self._scene, dict.fromkeys(materials))
            self._flags.begin()
            if may_hold_deleted_objects():
                self._deleted = DeletedObjects()
            hooks[-1:-1] = as_played.hooks_for(self._programs)

    def gather_tree_filter_tag_hook(self, tree: Any, settings: Settings) -> None:
        if self._programs and bpy.context.scene == self._scene:
            options.keep_invisible(tree, self._programs, settings)
            instances.drop_repeated_collections(tree, settings)
            instances.drop_outside_children(tree)
            instances.add_children_of_outsiders(tree, settings)
            instances.drop_repeated_surfaces(tree)
            instances.place_children_once(tree)
            skins.bind_to_own_armatures(tree)
        if self._spare and bpy.context.scene == self._scene:
            for each in tree.nodes.values():
                each.keep_tag = each.keep_tag or each.blender_object == self._spare.object
        if self._deleted:
            self._deleted.drop_from(tree)

    def vtree_after_filter_hook(self, tree: StockTree, settings: Settings) -> None:
        if self._programs:
            options.keep_flattened_bones(tree, settings)

    def gather_node_mesh_hook(self, _choice: object, own: object, settings: Settings) -> None:
        """Keep all the weights of a skin that a graph poses, unless the user has set a limit."""
        if self._skins and isinstance(own, Object) and settings[INFLUENCES] == USUAL_INFLUENCES:
            is_posed = given(own.original).session_uid in self._skins
            settings[ALL_INFLUENCES] = is_posed or self._keeps_all_influences

    def gather_material_hook(self, material: StockItem, own: Material, _settings: Settings) -> None:
        stock.remove_our_extras(material)
        if self._programs:
            self._exported.note_material(material, own)

    def gather_mesh_hook(self, mesh: StockItem, own: Mesh, *_: object) -> None:
        mesh.name = (own.original or own).get(relative_shape_keys.NAME, mesh.name)
        stock.remove_our_extras(mesh)
        if self._spare and isinstance(own, Mesh):
            self._exported.note_mesh(mesh, own)

    def gather_node_hook(self, node: StockNode, own: object, _settings: Settings) -> None:
        stock.remove_our_extras(node)
        if isinstance(own, Object):
            self._note(node, own)
            if self._deleted:
                self._deleted.empty(node, own)

    def gather_joint_hook(self, node: StockNode, bone: PoseBone, _settings: Settings) -> None:
        stock.remove_our_extras(node)
        if node.name == bone.name:  # The exporter may add a leaf at a bone's tail.
            self._note(node, bone)

    def gather_scene_hook(self, scene: StockScene, own: Scene, _settings: Settings) -> None:
        stock.remove_our_extras(scene)
        if own == self._scene:
            self._home = scene

    def gather_actions_hook(self, own: object, found: object, settings: Settings) -> None:
        """Keep the exporter from sampling an Action that a graph brings, which is slow."""
        if self._deleted and isinstance(own, Object):
            self._deleted.drop_actions(own, found)
        if self._programs and isinstance(own, Object) and own.pose and options.is_whole(settings):
            played = (pair for each in self._programs for pair in each.program.played)
            stock.drop_actions(found, {action for uid, action in played if uid == own.session_uid})

    def gather_gltf_hook(
        self, _active: int, scenes: list[StockScene], animations: list[Any], settings: Settings
    ) -> None:
        with self._refusing(settings):
            self._flags.write(scenes, animations, settings)
            if self._is_refused or not (self._programs or self._faulty):
                return
            self._lists_textures, settings[LISTS_TEXTURES] = settings[LISTS_TEXTURES], True
            if self._home:
                self._exported.find_places(self._home)
            materials = self._take_spare_materials()
            self._choose(settings)
            if not self._programs:
                if self._colours:
                    self._colours.drop()
                return
            options.check(self._programs, self._exported, settings)
            omissions.warn_of(self._programs, self._exported, settings)
            omissions.warn_of_poses(self._posed, self._programs, self._exported, settings)
            omissions.warn_of_frame(
                self._shown_frame, self._on_other_frame, self._programs, self._exported, settings
            )
            self._exported.mend_bone_parents()
            instances.unshift_children(self._exported)
            self._staged = StagedOutput(settings)
            # The exporter gives a lone armature every Action that fits it, assigned or not.
            baked = {each.name for each in bpy.data.actions if each.get(BAKED)}
            animations[:] = [each for each in animations if each.name not in baked]
            animations[:] = options.without_played(animations, self._programs, self._exported)
            morph_channels.arrange(animations, self._programs, self._exported)
            buffers = [{k: stock.binary(v) for k, v in p.buffers().items()} for p in self._programs]
            self._carrier = stock.carrier({"buffers": buffers, "materials": materials})
            animations.append(self._carrier)
            nodes = [node for scene in scenes for node, _ in stock.nodes_of(scene)]
            meshes = list({id(each.mesh): each.mesh for each in nodes if each.mesh}.values())
            primitives = [each for mesh in meshes for each in mesh.primitives]
            self._foreign = stock.foreign_links([*scenes, *nodes, *meshes, *primitives])

    def gather_gltf_extensions_hook(self, gltf: Any, _settings: Settings) -> None:
        if self._carrier:
            # What it held is in the file now. From here on, the exporter of Blender 5.2 and later
            # fails on an animation without channels.
            gltf.animations.remove(self._carrier)
            self._exported.find_indices(gltf)
            self._home = next(i for i, scene in enumerate(gltf.scenes) if scene is self._home)
            self._foreign |= stock.foreign_links([gltf])

    def gather_gltf_additional_textures_hook(
        self, root: Json, _textures: object, settings: Settings
    ) -> None:
        self._exported.find_members(root)
        if self._is_refused or not (self._carrier and self._staged):
            return
        settings[LISTS_TEXTURES] = self._lists_textures
        with self._refusing(settings):
            pairs = zip(self._programs, self._carrier.extras["buffers"], strict=True)
            scenes = [each.match(self._exported, root, views) for each, views in pairs]
            file = ExportedFile(root, self._home, options.centre(settings), list(self._foreign))
            for message in join(file, scenes):
                warn(settings, message)
            self._staged.accept()
            self._staged = None
            pack_after_writing(settings)
            names = ", ".join(dict.fromkeys(each.name for each in scenes[:MOST_SAID]))
            settings["log"].info(printable(f"Exported with the graph of {names}"), popup=True)

    def end(self, settings: Settings) -> None:
        """Make sure that nothing is written, unless the graphs have been joined to it."""
        self._poses.restore()
        self._flags.end()
        if self._staged and not self._is_refused:
            why = "This version of the glTF exporter did not let Flowgraph add the graph."
            self._refuse(settings, [why])
        if self._staged:
            self._staged.discard()

    def _build(self, scene: Scene, sources: list[ProgramSource], lighting: str) -> None:
        """Build the programs at the frame that Play shows. The exporter may have gone to 0."""
        own_frame = scene.frame_current
        is_elsewhere = scene == bpy.context.scene and own_frame != self._shown_frame
        if is_elsewhere:
            self._on_other_frame = omissions.change_frame(scene, self._shown_frame)
        scopes = Scopes(scene)
        for source in sources:
            try:
                program = ProgramExport(source, scopes, lighting, self._on_other_frame.moved)
                self._programs.append(program)
            except FlowgraphError as fault:
                self._faulty.append((source, fault))
        if is_elsewhere:
            scene.frame_set(own_frame)

    def _note(self, node: StockNode, holder: Object | PoseBone) -> None:
        self._flags.note(
            node, (holder.original or holder) if isinstance(holder, Object) else holder
        )
        if self._programs or self._faulty:
            self._exported.note_node(node, holder)

    def _take_spare_materials(self) -> list[object]:
        if not (self._spare and self._home):
            return []
        node = self._exported.nodes.pop(Place((), self._spare.object.session_uid), None)
        return self._spare.take_from(self._home, node)

    def _choose(self, settings: Settings) -> None:
        """Keep the programs of which the export has any object. Raises FlowgraphError."""
        is_whole = bool(self._home) and options.is_whole(settings)
        exported = {(each.instance, each.object) for each in self._exported.nodes}
        for source, fault in self._faulty:
            if is_whole or not exported.isdisjoint(options.objects_of(source)):
                raise fault
        self._programs = [each for each in self._programs if each.narrow(self._exported, is_whole)]
        # All that use physics have the same bodies. The scene's own behaviours come last.
        for each in [each for each in self._programs if each.has_bodies][-1:]:
            each.bring_bodies(self._exported, is_whole)

    @contextmanager
    def _refusing(self, settings: Settings) -> Iterator[None]:
        try:
            with gc_pause.paused():
                yield
        except FlowgraphError as fault:
            self._refuse(settings, [each.message for each in fault.diagnostics])
        except Exception as fault:
            self._refuse(settings, [repr(fault)])
            raise

    def _refuse(self, settings: Settings, reasons: list[str]) -> None:
        self._is_refused, self._staged = True, self._staged or StagedOutput(settings)
        settings["gltf_use_gltfpack"] = False
        lines = map(printable, ["Flowgraph: nothing was exported.", *reasons[:MOST_SAID]])
        settings["log"].error(" \n".join(lines), popup=True)


def hooks_of(settings: Settings) -> list[ExportHooks]:
    """Return our hooks among those that an export has."""
    return [each for each in settings["gltf_user_extensions"] if isinstance(each, ExportHooks)]
