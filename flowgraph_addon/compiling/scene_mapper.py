"""Gives Blender's data indices in an asset, and keeps the asset's hierarchy that of the scene."""

import json
from collections import defaultdict
from functools import cached_property
from itertools import zip_longest
from typing import Any

from ...core.formats.gltf.document import Json
from ...core.formats.gltf.exporting.ordering import array_at
from ...core.formats.gltf.properties import FLAGS, TRS, UNSAMPLED
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS, OWNER
from ...core.maths.matrix import decompose
from ...core.scene.model import ANIMATIONS, NODES
from ...core.values import as_int
from ..bindings.binding import BindingContext
from ..bindings.fields import NamedItem
from ..scene_map import coordinates
from ..storage import drafts, node_flags
from ..storage.sources import parse_source
from ..storage.stored import assets_in
from . import animated, stand_ins

KINDS = {"MATERIAL": MATERIALS, "LIGHT": LIGHTS, "CAMERA": CAMERAS, "ACTION": ANIMATIONS}
"""By the type of a data-block that is not an object."""


class SceneMapper:
    """Changes take effect with `save`. Methods raise ValueError for what glTF cannot hold."""

    def __init__(self, stored: Any, scene: Any, may_update: bool = True) -> None:
        """A frame handler may not update the scene, and so goes by the constraints as last seen."""
        self._stored, self._scene = stored, scene
        self._may_update, self._is_updated = may_update, False
        self._asset = stored.load_source()
        self._model = self._asset.scene
        self._context = bound = BindingContext(stored, self._model, scene)
        self.layout, self._is_changed = bound.layout, False
        self._blocks = [each.id for each in stored.blocks]
        self._places = {block: place for place, block in enumerate(self._blocks)}
        self._parents = [node.parent for node in self._model.nodes]
        self._nodes: dict[tuple[Any, str], int] = {}
        self._top = {bound.block(self.layout["root"])} - {None}
        for index, node in enumerate(self.layout["nodes"]):
            own = self._block(node.get("object"))
            self._nodes.update({(self._block(part), ""): index for part in node["parts"]})
            if own and "bone" in node:
                self._nodes[own, coordinates.bone_name(own, node)] = index
                self._top.add(own)
        self._top = {each for each in self._top if (each, "") not in self._nodes}

    def save(self) -> None:
        if self._is_changed:
            if "root" in vars(self):
                self._stored.source = json.dumps(self.root, separators=(",", ":"))
            self._stored.layout, self._is_changed = json.dumps(self.layout), False
            drafts.revise(self._stored)

    def pointer_for(self, block: Any, bone: str = "") -> str:
        """That of an object, bone, material, light, camera or action. It joins if it has none."""
        if block.id_type == "OBJECT":
            node = self._node(block, bone)
            self._adopt_children()
            return f"{NODES}/{node}"
        collection = KINDS[block.id_type]
        place, members = self._places.get(block), self._members(collection)
        index = next((i for i, blocks in members.items() if place in blocks), None)
        if index is None:
            item = stand_ins.of(block)
            index = len(items := array_at(self._change(), collection))
            items.append(item)
            self.bind(f"{collection}/{index}", block)
        return f"{collection}/{index}"

    def bind(self, pointer: str, block: Any, bone: str = "") -> None:
        """Make a data-block, or nothing, stand for a node, a material or the like."""
        match = OWNER.match(pointer)
        assert match
        collection, index, layout = match[1], int(match[2]), self.layout
        self._is_changed = True
        blocks = [self._place(block)] if block and collection != NODES else []
        if collection == NODES:
            self._bind_node(index, block, bone)
        elif collection == MATERIALS:
            alpha = stand_ins.alpha_mode(block, not self._stored.is_editable) if block else None
            layout["materials"][index : index + 1] = [{"blocks": blocks, "alpha": alpha}]
        elif collection == ANIMATIONS:
            layout["animations"][index : index + 1] = [blocks]
            if block:
                array_at(self._change(), ANIMATIONS)[index] = {"name": block.name, UNSAMPLED: True}
                self._note_users(index, block)
        else:
            layout["lights" if collection == LIGHTS else "cameras"][str(index)] = blocks

    def provide(self, pointer: str) -> None:
        """Make a property exist that a node or material can have."""
        match = OWNER.match(pointer)
        if match is None or self._model.find(pointer):
            return
        owner, path = array_at(self._change(), match[1])[int(match[2])], pointer[match.end() :]
        *within, key = path.split("/")[1:]
        if key in FLAGS:
            self.root["extensionsUsed"] = [
                *dict.fromkeys([*self.root.get("extensionsUsed", ()), FLAGS[key]])
            ]
        elif key in TRS and not within and "matrix" in owner:
            owner.update(zip(TRS, map(list, decompose(owner.pop("matrix"))), strict=True))
        else:
            for name in within:
                owner = owner.setdefault(name, {})

    def set_flag(self, node: int, flag: str, is_on: bool) -> None:
        self.provide(f"{NODES}/{node}/extensions/{FLAGS[flag]}/{flag}")
        extensions = self._change()["nodes"][node].setdefault("extensions", {})
        extensions[FLAGS[flag]] = {flag: is_on}

    def refresh(self) -> None:
        """Follow what the user has parented, rigged and assigned since."""
        present = set(self._scene.objects)
        for index, node in enumerate(list(self.layout["nodes"])):
            own = self._block(node.get("object"))
            if own in present and (index in self._model.shown or node.get("own")):
                bone = coordinates.bone_name(own, node) if "bone" in node else ""
                if bone or "bone" not in node:
                    self._hang(index, own, bone)
        for index, blocks in enumerate(self.layout["animations"]):
            if str(index) in self.layout.get("users", ()):
                for action in filter(None, map(self._block, blocks)):
                    self._note_users(index, action)
        self._adopt_children()

    def join(self, objects: list[Any]) -> dict[Any, int]:
        """The node of each."""
        return {each: self._node(each, "") for each in objects if each not in self._top}

    def join_own(self, objects: list[Any]) -> dict[Any, int]:
        """The same, for those that belong to no other asset."""
        foreign = self._foreign_blocks()
        return self.join(
            [each for each in objects if each not in foreign or (each, "") in self._nodes]
        )

    def own_objects(self) -> list[tuple[int, Any]]:
        """By node, the objects that were not imported with the asset."""
        own = (
            (i, n) for i, n in enumerate(self.layout["nodes"]) if n.get("own") and "bone" not in n
        )
        return [(i, block) for i, node in own if (block := self._block(node["object"]))]

    def describe(self, item: Json, **parts: Any) -> None:
        """Change a part of `root`."""
        self._is_changed |= any(item.get(key) != part for key, part in parts.items())
        item.update(parts)

    @cached_property
    def root(self) -> Json:
        return parse_source(self._stored.source)

    def _update_worlds(self) -> bool:
        if self._may_update and not self._is_updated:
            self._scene.view_layers[self._context.view_layer].update()
            self._is_updated = True
        return self._may_update

    def _change(self) -> Json:
        self._is_changed = True
        return self.root

    def _block(self, place: int | None) -> Any:
        return None if place is None else self._blocks[place]

    def _place(self, block: Any) -> int:
        if block not in self._places:
            self._places[block] = len(self._blocks)
            self._blocks.append(block)
            self._stored.blocks.add().id = block
        return self._places[block]

    def _members(self, collection: str) -> dict[int, list[int]]:
        if collection == MATERIALS:
            return {index: each["blocks"] for index, each in enumerate(self.layout["materials"])}
        if collection == ANIMATIONS:
            return dict(enumerate(self.layout["animations"]))
        members = self.layout["lights" if collection == LIGHTS else "cameras"]
        return {int(index): blocks for index, blocks in members.items()}

    def _node(self, block: Any, bone: str) -> int:
        if (block, bone) not in self._nodes:
            if not bone and any(
                block == each or block in coordinates.above(each) for each in self._top
            ):
                raise ValueError(f"{block.name} stands for the asset's whole space")
            self._bind_node(self._add_node(), block, bone)
        return self._nodes[block, bone]

    def _add_node(self) -> int:
        nodes = array_at(self._change(), NODES)
        nodes.append({})
        self.layout["nodes"].append({"parts": []})
        self._parents.append(None)
        self._set_parent(len(nodes) - 1, None)
        return len(nodes) - 1

    def _bind_node(self, index: int, block: Any, bone: str) -> None:
        if block and self._nodes.get((block, bone), index) != index:
            self.layout["nodes"][self._nodes[block, bone]] = {"parts": []}
        old = self.layout["nodes"][index]
        if "object" in old or old["parts"]:
            self._nodes = {key: each for key, each in self._nodes.items() if each != index}
        for users in self.layout.get("users", {}).values() if block else ():
            users[:] = [self._place(block) if each == old.get("object") else each for each in users]
        entry: Json = {"parts": []}
        self.layout["nodes"][index] = entry
        if block is None:
            return
        self._nodes[block, bone] = index
        entry |= {"object": self._place(block), "own": True, **coordinates.correction(block, bone)}
        entry |= (
            {"bone": NamedItem.of(block, "pose.bones", bone)}
            if bone
            else {"parts": [entry["object"]]}
        )
        node = self._change()["nodes"][index]
        node.pop("matrix", None)
        if self._stored.is_editable or "name" not in node:  # Other graphs find it by its name.
            node["name"] = bone or block.name
        self._hang(index, block, bone)
        node |= coordinates.transform(block, bone, entry, self.layout["unit"])
        self._copy_flags(index, block.pose.bones[bone] if bone else block)

    def _copy_flags(self, index: int, owner: node_flags.Owner) -> None:
        """Give a node the flags that its object or bone has from a file without a graph."""
        flags = node_flags.read(owner)
        for flag, name in FLAGS.items():
            is_on = node_flags.own_value(owner, flag)
            has_own = name in self.root["nodes"][index].get("extensions", ())
            if (flag in flags.values or not is_on) and not has_own:
                self.set_flag(index, flag, is_on)
                required = self.root.get("extensionsRequired", [])
                if flag in flags.required and name not in required:
                    self.root["extensionsRequired"] = [*required, name]

    def _hang(self, index: int, block: Any, bone: str) -> None:
        """Put a node under its parent, with nodes for what lies between the two in Blender."""
        entries = self.layout["nodes"]
        entry, (above, above_bone) = entries[index], coordinates.parent_of(block, bone)
        is_top = above is None or (above in self._top and not above_bone)
        parent = None if is_top else self._node(above, above_bone)
        upper = {} if parent is None else entries[parent]
        if bone:
            self._update(entry, coordinates.rest(block, bone, entry, upper))
        elif entry.get("own") and block.type == "MESH":
            self._describe_mesh(index, block)
        spacers = self._space_out(entry, upper, block, bone)
        for upper_node, lower in zip([parent, *spacers], [*spacers, index], strict=True):
            if self._parents[lower] != upper_node:
                self._set_parent(lower, upper_node)

    def _space_out(self, entry: Json, upper: Json, block: Any, bone: str) -> list[int]:
        """The nodes between a node and its parent. Those that are no longer needed stay, idle."""
        spacers: list[int] = entry.get("spacers", [])
        carrier, wanted = self._block(upper.get("object")), []
        if not bone:
            wanted = coordinates.spacers(
                block, entry, upper, carrier, self._context, self._update_worlds
            )
        if wanted != entry.get("between", []):
            spacers = spacers + [self._add_node() for _ in wanted[len(spacers) :]]
            for spacer, numbers in zip_longest(spacers, wanted, fillvalue=()):
                node = self._change()["nodes"][spacer]
                node |= {"name": f"{block.name} Offset", **coordinates.as_json(numbers)}
            self._update(entry, {"spacers": spacers, "between": wanted})
        return spacers

    def _describe_mesh(self, index: int, block: Any) -> None:
        entry, keys = self.layout["nodes"][index], block.data.shape_keys
        names = keys.key_blocks.keys()[1:] if keys else []
        targets = [list(NamedItem.of(keys, "key_blocks", name)) for name in names]
        if targets != entry.get("targets"):
            entry |= {"targets": targets, "morphs": [self._place(keys)] if keys else []}
            meshes = array_at(self._change(), "/meshes")
            place = entry.setdefault("mesh", len(meshes))
            meshes[place : place + 1] = [{"primitives": [{"targets": [{} for _ in names]}]}]
            self.root["nodes"][index]["mesh"] = place
            self.root["nodes"][index].pop("weights", None)

    def _update(self, entry: Json, parts: Json) -> None:
        self._is_changed |= bool(parts)
        entry.update(parts)

    def _set_parent(self, index: int, parent: int | None) -> None:
        root, old = self._change(), self._parents[index]
        scenes, default = root.get("scenes") or [{}], as_int(root.get("scene", 0)) or 0
        for each, is_new in ((old, False), (parent, True)):
            owner, key = (
                (scenes[default], "nodes") if each is None else (root["nodes"][each], "children")
            )
            others = [other for other in owner.get(key, ()) if other != index]
            owner[key] = [*others, index] if is_new else others
        self._parents[index] = parent

    def _adopt_children(self) -> None:
        """A click on a child reaches its parent, and hiding a parent hides its children."""
        children, foreign = defaultdict(list), self._foreign_blocks()
        for each in self._scene.objects:
            if (each, "") not in self._nodes and each not in foreign and each not in self._top:
                children[each.parent].append(each)
        pending = [each for each in children if (each, "") in self._nodes]
        for parent in pending:
            for child in children.pop(parent, ()):
                self._node(child, "")
                pending.append(child)

    def _foreign_blocks(self) -> set[Any]:
        others = (each.flowgraph for each in assets_in(self._scene) if each != self._stored.id_data)
        return {block.id for each in others for block in each.blocks}

    def _note_users(self, index: int, action: Any) -> None:
        """An action goes on moving what it was last seen on, after another has taken its place."""
        users = animated.users_of(action, self._scene)
        for each in users:
            self._join(each, action)
        known = self.layout.setdefault("users", {}).setdefault(str(index), [])
        if users and (places := list(map(self._place, users))) != known:
            self._update(self.layout["users"], {str(index): places})

    def _join(self, user: Any, action: Any) -> None:
        if user.id_type == "KEY":
            for each in (each for each in self._scene.objects if each.data == user.user):
                self._node(each, "")
        elif user.id_type != "OBJECT":
            self.pointer_for(user)
        elif user not in self._top:
            for bone in ("", *animated.keyed_bones(action, user)):
                self._node(user, bone)
