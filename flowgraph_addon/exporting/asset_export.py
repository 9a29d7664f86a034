"""One asset on its way into an exported file."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...core import Diagnostic, FlowgraphError
from ...core.formats import gltf
from ...core.formats.gltf.document import Json, dig
from ...core.formats.gltf.editing.files import finished
from ...core.formats.gltf.exporting import hierarchy, joining
from ...core.formats.gltf.properties import UNSAMPLED
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS, Reference, references
from ...core.scene.model import ANIMATIONS, NODES
from ...core.view.names import Names
from ..bindings.binding import BindingContext
from ..bindings.scene_sync import SceneSync
from ..compiling import actions
from ..compiling.objects import blocks_by_owner, object_names
from ..scene_map import coordinates
from ..storage import drafts
from ..storage.sources import repaired

Exported = Mapping[tuple[int, str], Any]
"""What objects and bones have become, by the object's id and the bone's name."""


class AssetExport:
    def __init__(self, stored: Any, scene: Any) -> None:
        """Raises FlowgraphError."""
        self.name: str = stored.id_data.name
        self.asset = asset = actions.playable(stored, scene)
        del asset.graphs[sum(each.is_editable for each in asset.formats) :]
        if asset.errors:
            raise FlowgraphError(*asset.errors)
        self.source, _ = repaired(actions.animated_source(stored, scene))
        self._graphs = [finished(drafts.open_draft(stored, i)) for i in range(len(asset.graphs))]
        asset.default_graph = stored.graph
        asset.graph()
        self._context = BindingContext(stored, asset.scene, scene)
        self._present = set(scene.objects)
        self._references = [(g, r) for g in filter(None, asset.graphs) for r in references(g)]
        self._blocks = blocks_by_owner(self._context.layout)
        sync, self._values = SceneSync(self._context), list(asset.scene.initial)
        nodes = (slot for slot, each in enumerate(sync.pointers) if each.startswith(f"{NODES}/"))
        self._used = joining.used_slots(asset)
        slots = sorted({*nodes, *self._used})
        for slot, value in sync.read(sync.bindings(slots), self._values):
            self._values[slot] = value
        self._known = {slot for slot in slots if any(b.decode for b in sync.bindings([slot]))}
        self._known |= {slot for flag in asset.scene.flags.values() for slot in flag.values()}

    def uses(self, kind: str) -> bool:
        """Whether a graph names a `LIGHT` or a `CAMERA`, or a node that is one."""
        collection = LIGHTS if kind == "LIGHT" else CAMERAS
        return any(
            each.collection == collection
            or (each.collection == NODES and any(b.type == kind for b in self._blocks_of(each)))
            for _, each in self._references
        )

    def animation_names(self) -> set[str]:
        """What the stock exporter calls the animations that it makes of the asset's Actions."""
        bound = self._context
        own = {action for blocks in bound.layout["animations"] for action in bound.blocks(blocks)}
        holders = bound.blocks(range(bound.block_count))
        holders += [each.node_tree for each in holders if getattr(each, "node_tree", None)]
        data = filter(None, (getattr(each, "animation_data", None) for each in holders))
        tracks = (track for each in data for track in each.nla_tracks)
        names = {
            track.name for track in tracks if any(strip.action in own for strip in track.strips)
        }
        return names | {action.name for action in own}

    def node_keys(self) -> Iterator[tuple[int, str]]:
        """The objects and bones that are the asset's nodes, as keys of `Exported`."""
        for entry in self._context.layout["nodes"]:
            own, bone = self._context.block(entry.get("object")), self._bone(entry)
            if own and bone is not None:
                yield own.session_uid, bone

    def faults(self, exported: Exported) -> Iterator[Diagnostic]:
        """What a graph names, but the file would not have. A warning where it only may name it."""
        bound = self._context
        objects = [each for each in self._present if (each.session_uid, "") in exported]
        there = {*objects, *(each.data for each in objects)}
        there |= {slot.material for each in objects for slot in each.material_slots}
        losses = {owner: self._loss(owner, exported, there) for owner in self._blocks}
        first_losses = self._first_losses(losses)
        own = object_names(bound)
        for graph, (node, collection, index, _) in self._references:
            names = Names(graph, bound.model, own)
            if index is not None and (why := losses.get(f"{collection}/{index}")):
                what = names.pointer(f"{collection}/{index}")
                message = f"{what} {why}, but {names.mention(node)} uses it."
                yield Diagnostic("not-exported", "error", message, graph.locate(node))
            elif index is None and (lost := first_losses.get(collection)):
                message = (
                    f"{names.pointer(lost)} {losses[lost]}, and {names.mention(node)} may use it."
                )
                yield Diagnostic("not-exported", "warning", message, graph.locate(node))

    def join(self, root: Json, exported: Exported, home: int, accessor: int | None) -> None:
        """Rewrite the exporter's JSON. `exported` has the indices of its nodes, and `accessor` is
        the index of the accessor that holds the asset's buffer.
        """
        bound, source, asset = self._context, self.source, self.asset
        members = self._members(root, exported)
        counterparts = [self._counterpart(entry, exported) for entry in bound.layout["nodes"]]
        carriers = {each.carrier for each in counterparts}
        armatures = [entry["object"] for entry in bound.layout["nodes"] if "bone" in entry]
        tops = bound.blocks([*dict.fromkeys(armatures), bound.layout["root"]])
        found = [exported.get((each.session_uid, "")) for each in tops]
        wrappers = [each for each in found if each is not None and each not in carriers]
        unit = bound.layout["unit"]
        hierarchy.arrange_nodes(root, source, asset.scene, counterparts, wrappers, home, unit)
        joining.arrange_members(root, source, asset, self._used, members)
        joining.write_values(root, source, asset.scene, self._used, self._values, self._known)
        joining.add_animations(root, source, accessor)
        joining.add_graphs(root, source, asset, self._graphs)
        unsampled = [{UNSAMPLED: True} for _ in root.get("animations", ())]
        written = gltf.read(gltf.Document({**root, "animations": unsampled}), strict=True)
        if faults := [each for each in written.errors if "/graphs" in each.location]:
            raise FlowgraphError(*faults)
        joining.check_pointers(asset, written.scene)

    def _blocks_of(self, reference: Reference) -> list[Any]:
        return self._context.blocks(
            self._blocks.get(f"{reference.collection}/{reference.member}", ())
        )

    def _loss(self, owner: str, exported: Exported, there: set[Any]) -> str:
        """Why the file lacks a node, a material or the like; empty if it does not."""
        collection, _, key = owner.rpartition("/")
        places, blocks = self._blocks[owner], self._context.blocks(self._blocks[owner])
        if collection == ANIMATIONS:
            is_idle = UNSAMPLED in self.source["animations"][int(key)]
            return (
                "has been deleted" if places and not blocks else "is assigned to nothing" * is_idle
            )
        if collection == NODES:
            entry = self._context.layout["nodes"][int(key)]
            if self._counterpart(entry, exported).carrier is not None:
                return ""
            blocks = [
                each for each in blocks if each in self._present and self._bone(entry) is not None
            ]
        elif not there.isdisjoint(blocks):
            return ""
        if not places:
            return "is bound to nothing" * bool(
                self._context.layout.get("attached") or collection == NODES
            )
        return "is left out of the export" if blocks else "has been deleted"

    def _first_losses(self, losses: Mapping[str, str]) -> dict[str, str]:
        """By collection. Cameras and lights that the options leave out still have their nodes."""
        first: dict[str, str] = {}
        for owner, why in losses.items():
            blocks = self._context.blocks(self._blocks[owner])
            is_optional = any(getattr(each, "type", "") in ("CAMERA", "LIGHT") for each in blocks)
            if why and self._blocks[owner] and not is_optional:
                first.setdefault(owner.rpartition("/")[0], owner)
        return first

    def _bone(self, entry: Json) -> str | None:
        """Empty for an object, and None for a bone that is gone."""
        armature = self._context.block(entry.get("object"))
        return (
            (armature and coordinates.bone_name(armature, entry)) or None if "bone" in entry else ""
        )

    def _counterpart(self, entry: Json, exported: Exported) -> hierarchy.Counterpart:
        bound = self._context
        parts = [each for each in bound.blocks(entry["parts"]) if each in self._present]
        own: Any = bound.block(entry["object"]) if "object" in entry else next(iter(parts), None)
        if own not in self._present or (bone := self._bone(entry)) is None:
            return hierarchy.Counterpart(is_deleted=True)
        others = (exported.get((each.session_uid, "")) for each in parts if each != own)
        frame = (
            coordinates.exported_frame(own, entry, bound.layout["unit"])
            if "object" in entry
            else {}
        )
        carrier = exported.get((own.session_uid, bone))
        return hierarchy.Counterpart(carrier, [each for each in others if each is not None], frame)

    def _members(self, root: Json, exported: Exported) -> dict[str, list[list[int]]]:
        found: dict[Any, dict[int, None]] = {}
        for each in self._present:
            if (index := exported.get((each.session_uid, ""))) is not None:
                node = root["nodes"][index]
                item = node.get("camera", dig(node, "extensions/KHR_lights_punctual/light"))
                found.setdefault(each.data, {}).update({} if item is None else {item: None})
        by_name: dict[str, list[int]] = {}
        for index, material in enumerate(root.get("materials", ())):
            by_name.setdefault(material.get("name"), []).append(index)

        def items(block: Any) -> list[int]:
            return (
                by_name.get(block.name, [])
                if block.id_type == "MATERIAL"
                else [*found.get(block, ())]
            )

        return {
            collection: [
                [
                    each
                    for block in self._context.blocks(self._blocks.get(f"{collection}/{index}", ()))
                    for each in items(block)
                ]
                for index in range(len(self.asset.scene.names[collection]))
            ]
            for collection in (MATERIALS, CAMERAS, LIGHTS)
        }
