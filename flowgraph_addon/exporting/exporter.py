"""Hooks for the stock glTF exporter. They leave a scene without a graph or node flags alone."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy

from ...core import FlowgraphError
from ...core.diagnostics import error, printable
from ..compiling.format_adapter import catch_up
from ..storage.stored import assets_in
from .asset_export import AssetExport
from .flag_export import FlagExport
from .staged_output import StagedOutput
from .stock import remove_extra, stock_module

UNUSED_TEXTURES = "gltf_unused_textures"
MOST_SAID = 5
ADVICE = "Choose another on the node, or under Bindings."
PARTIAL = ("gltf_selected", "gltf_collection", "gltf_active_collection")


class ExportHooks:
    def __init__(self) -> None:
        self._scene: Any = bpy.context.scene
        self._staged: StagedOutput | None = None
        self._candidates: dict[Any, AssetExport | FlowgraphError] = {}
        self._asset: AssetExport | None = None
        self._nodes: dict[tuple[int, str], Any] = {}
        self._home: Any = None
        self._lists_textures = False
        self._carrier: Any = None
        self._flags = FlagExport()

    def begin(self, settings: Any) -> None:
        """The scene is as authored, and the exporter has not yet posed it."""
        if not (assets_in(self._scene) or settings["gltf_active_scene"]):
            self._scene = next(filter(assets_in, bpy.data.scenes), self._scene)
        for collection in assets_in(self._scene):
            stored = collection.flowgraph
            if not stored.enabled:
                _warn(settings, f"The graph of {collection.name} is off, and so is left out.")
                continue
            if not stored.is_editable:
                _warn(
                    settings,
                    f"Of {collection.name}, only a KHR_interactivity graph can be exported.",
                )
                if not any(each.is_editable for each in stored.formats):
                    continue
            try:
                catch_up(stored, self._scene)
                asset = self._candidates[stored] = AssetExport(stored, self._scene)
            except FlowgraphError as fault:
                self._candidates[stored] = fault
                continue
            settings["gltf_lights"] |= asset.uses("LIGHT")
            settings["gltf_cameras"] |= asset.uses("CAMERA")
            settings["gltf_gpu_instances"] = False  # It would merge nodes.

    def gather_node_hook(self, node: Any, block: Any, _settings: Any) -> None:
        if isinstance(block, bpy.types.Object):
            self._flags.note(node, block.original or block)
        if self._candidates and bpy.context.scene == self._scene and block is not None:
            self._nodes.setdefault((block.original.session_uid, ""), node)

    def gather_joint_hook(self, node: Any, bone: Any, _settings: Any) -> None:
        self._flags.note(node, bone)
        if self._candidates and bpy.context.scene == self._scene and node.name == bone.name:
            self._nodes.setdefault((bone.id_data.original.session_uid, bone.name), node)

    def gather_scene_hook(self, scene: Any, own: Any, _settings: Any) -> None:
        remove_extra(scene, "flowgraph")
        if own == self._scene:
            self._home = scene

    def gather_gltf_hook(
        self, _active: int, scenes: Any, animations: list[Any], settings: Any
    ) -> None:
        with self._refusing(settings):
            self._asset = asset = self._choose(settings)
            # The asset writes the flags of its own nodes.
            own = {self._nodes.get(key) for key in asset.node_keys()} if asset else set()
            self._flags.write(scenes, own, settings)
            if asset is None:
                return
            if not settings["gltf_yup"]:
                raise error("not-exported", "A graph needs +Y Up, under Transform.")
            found = list({each.message: each for each in asset.faults(self._nodes)}.values())
            if errors := [each for each in found if each.severity == "error"]:
                raise FlowgraphError(*errors[: MOST_SAID - 1], replace(errors[0], message=ADVICE))
            for each in found[:MOST_SAID]:
                _warn(settings, each.message)
            # Only with this is the last hook called, which alone sees the JSON that is written.
            self._lists_textures, settings[UNUSED_TEXTURES] = settings[UNUSED_TEXTURES], True
            self._staged = StagedOutput(settings)
            names = asset.animation_names()
            animations[:] = [each for each in animations if each.name not in names]
            if asset.source.get("buffers"):
                self._carrier = _carrier(asset.source["buffers"][0]["uri"])
                animations.append(self._carrier)

    def gather_gltf_extensions_hook(self, gltf: Any, _settings: Any) -> None:
        if self._carrier:
            # Its bytes are in the buffer now. From here on, the exporter of Blender 5.2 and later
            # fails on an animation without channels.
            gltf.animations.remove(self._carrier)
        if self._asset:
            indices = {id(node): index for index, node in enumerate(gltf.nodes)}
            self._nodes = {key: indices.get(id(node)) for key, node in self._nodes.items()}
            self._home = next(i for i, scene in enumerate(gltf.scenes) if scene is self._home)

    def gather_gltf_additional_textures_hook(
        self, root: Any, _textures: Any, settings: Any
    ) -> None:
        if self._asset and self._staged:
            settings[UNUSED_TEXTURES] = self._lists_textures
            with self._refusing(settings):
                accessor = self._carrier.samplers[0].input if self._carrier else None
                self._asset.join(root, self._nodes, self._home, accessor)
                self._staged.end()
                settings["log"].info(
                    printable(f"Exported with the graph of {self._asset.name}"), popup=True
                )

    def _choose(self, settings: Any) -> AssetExport | None:
        """The asset of which the export has any object. One without objects goes with its scene."""
        is_whole = not any(settings[each] for each in PARTIAL)
        present, chosen = set(self._scene.objects), []
        for stored, asset in self._candidates.items() if self._home else ():
            objects = [each.id for each in stored.blocks if each.id in present]
            is_in = any((each.session_uid, "") in self._nodes for each in objects)
            if is_in or (is_whole and not objects):
                chosen.append((stored.id_data.name, asset))
        if len(chosen) > 1:
            names = " and ".join(name for name, _ in chosen[:2])
            why = f"A file plays one asset, and this export has {names}."
            raise error(
                "not-exported", f"{why} Export one by selection, or untick the others under Play."
            )
        for _, asset in chosen:
            if isinstance(asset, FlowgraphError):
                raise asset
            return asset
        return None

    @contextmanager
    def _refusing(self, settings: Any) -> Iterator[None]:
        try:
            yield
        except FlowgraphError as fault:
            self._refuse(settings, [each.message for each in fault.diagnostics])
        except Exception as fault:
            self._refuse(settings, [repr(fault)])
            raise

    def _refuse(self, settings: Any, reasons: list[str]) -> None:
        """What the exporter goes on to write is left on the detour."""
        self._asset, self._staged = None, self._staged or StagedOutput(settings)
        lines = map(printable, ["Flowgraph: nothing was exported.", *reasons[:MOST_SAID]])
        settings["log"].error(" \n".join(lines), popup=True)


def begin(settings: Any) -> None:
    for hooks in settings["gltf_user_extensions"]:
        if isinstance(hooks, ExportHooks):
            hooks.begin(settings)


def _warn(settings: Any, message: str) -> None:
    settings["log"].warning(printable(f"Flowgraph: {message}"), popup=True)


def _carrier(uri: str) -> Any:
    """An animation that takes some bytes into the exporter's buffer."""
    types = stock_module("com.gltf2_io")
    # The second name is that of Blender 4.2.
    binary = stock_module("exp.binary_data", "exp.gltf2_io_binary_data")
    data = binary.BinaryData(base64.b64decode(uri.partition(",")[2]))
    unset = dict.fromkeys(
        ("byte_offset", "extensions", "extras", "max", "min", "name", "normalized", "sparse")
    )
    accessor = types.Accessor(
        buffer_view=data, component_type=5121, count=1, type="SCALAR", **unset
    )
    sampler = types.AnimationSampler(None, None, accessor, None, accessor)
    return types.Animation(channels=[], extensions=None, extras=None, name=None, samplers=[sampler])
