"""Finds or makes the file's materials, lights and cameras for those of a graph's scene."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

from ....scene.model import NODES
from ..document import Json, dig
from ..object_model import texture_infos
from ..read_only_properties import value_at
from ..references import CAMERAS, LIGHTS, MATERIALS
from .blank_textures import restore_textures
from .copying import copy_json
from .file_nodes import FileNodes
from .hierarchy import keep_identity
from .matches import MISSING, GraphScene, MemberMatch, VertexInputs
from .ordering import array_at, channel_targets
from .vertex_inputs import provide_colours, provide_coordinates, texture_sets

LIGHT = "KHR_lights_punctual"
BASE_COLOUR = "pbrMetallicRoughness/baseColorFactor"
MESH_KEYS = ("mesh", "skin", "weights")


class MemberFitter:
    """Fits the materials, lights and cameras of several graphs to one file."""

    def __init__(self, root: Json, file: FileNodes) -> None:
        self._root, self._file = root, file
        self.twins: dict[str, dict[int, int | None]] = {MATERIALS: {}, CAMERAS: {}, LIGHTS: {}}
        """By collection: the exporter's further copies of an item, which give way to the first."""
        self._mesh_users = Counter(each["mesh"] for each in file.nodes if "mesh" in each)
        self._copies: dict[tuple[str, tuple[int, ...]], dict[frozenset[int], int]] = {}
        """By collection and exported items: the copies so far, by the nodes that they are for."""
        self._given: dict[tuple[str, tuple[int, ...], int], list[int]] = {}
        """By collection, exported items and node: the copies that were made for it."""
        self._tinted: dict[int, dict[int, None]] = {}
        """By material: the copies that behaviours have put in its place on some objects."""

    def fit(self, scene: GraphScene) -> None:
        """Fill in a scene's indices."""
        for collection, matches in scene.members.items():
            own = value_at(scene.source, collection) or []
            is_wanted = value_at(self._root, collection) or any(
                c == collection for c, _ in scene.named
            )
            scene.indices[collection] = [
                self._item(scene, collection, index, own[index], match) if is_wanted else MISSING
                for index, match in enumerate(matches)
            ]

    def note_copies(self, scene: GraphScene) -> None:
        """Tell an imported graph's scene where its materials have been copied. Call after `fit`."""
        own = scene.indices[MATERIALS][: scene.imported.get(MATERIALS, 0)]
        for material, copies in self._tinted.items():
            if (kept := self.twins[MATERIALS].get(material, material)) in own:
                scene.material_copies.setdefault(own.index(kept), []).extend(copies)

    def add_variants(self, scene: GraphScene, every: Sequence[GraphScene]) -> None:
        """Move each mesh that has several looks to the nodes that show them, one for each.

        `every` has all the file's scenes, of which others may morph that mesh.
        """
        variants: dict[int | None, list[int]] = {}
        for index in (i for i, each in enumerate(scene.nodes) if each.is_variant):
            variants.setdefault(scene.asset.scene.nodes[index].parent, []).append(index)
        nodes, moved = self._file.nodes, dict[int, list[int]]()
        for parent, looks in variants.items():
            holders = [] if parent is None else scene.contents.get(parent, [])
            if (
                parent is None
                or (holder := next((i for i in holders if "mesh" in nodes[i]), None)) is None
            ):
                continue
            content = {key: nodes[holder].pop(key) for key in MESH_KEYS if key in nodes[holder]}
            shown = [i for i in looks if scene.indices[NODES][i] != MISSING] or looks[:1]
            for index in shown:
                if (node := scene.indices[NODES][index]) == MISSING:
                    node = scene.indices[NODES][index] = self._file.add(
                        holder, scene.node_name(index)
                    )
                self._file.move(node, holder)
                nodes[node] |= copy_json(content)
                self._mesh_users[content["mesh"]] += 1
                if scene.nodes[index].materials:
                    self._dress(scene, index)
            scene.contents[parent] = [scene.indices[NODES][each] for each in shown]
            self._move_weight_channels(holder, scene.contents[parent])
            moved[holder] = scene.contents[parent]
        for other in (each for each in every if moved and each is not scene):
            for own in other.contents.values():
                own += [look for each in own for look in moved.get(each, ())]

    def _dress(self, scene: GraphScene, look: int) -> None:
        """Give the mesh of a look its materials."""
        primitives = self._own_mesh(scene.indices[NODES][look])["primitives"]
        materials = scene.nodes[look].materials
        for primitive, material in zip(primitives, cycle(materials), strict=False):
            if material is not None:
                index = primitive["material"] = scene.indices[MATERIALS][material]
                sets, colours = scene.nodes[look].inputs.get(material, VertexInputs())
                provide_coordinates(self._root, primitive, self._root["materials"][index], sets)
                provide_colours(primitive, colours)

    def _unify(self, exported: Sequence[int]) -> None:
        """Let the first of a material's exports serve for the rest, which read other UV maps."""
        materials = self._root["materials"]
        for mesh in self._root.get("meshes", ()) if len(exported) > 1 else ():
            for each in (e for e in mesh["primitives"] if e.get("material") in exported[1:]):
                sets, each["material"] = texture_sets(materials[each["material"]]), exported[0]
                provide_coordinates(self._root, each, materials[exported[0]], sets)

    def _item(
        self, scene: GraphScene, collection: str, index: int, own: Json, match: MemberMatch
    ) -> int:
        is_imported, is_named = (
            index < scene.imported.get(collection, 0),
            scene.names(collection, index),
        )
        is_named |= collection == MATERIALS and index in scene.variant_materials
        if not (match.items or is_imported or is_named):
            return MISSING
        items, twins = array_at(self._root, collection), self.twins[collection]
        if collection == MATERIALS and match.items and (is_named or (is_imported and match.users)):
            self._unify(match.items)
        if match.items and not (match.users and (is_named or is_imported)):
            first = twins.get(match.items[0]) or match.items[0]
            twins |= {each: first for each in match.items if each != first and is_named}
        elif match.items:
            users = frozenset(each for user in match.users for each in scene.contents.get(user, ()))
            users = users.union(*(scene.nodes[user].generated for user in match.users))
            first = self._copy(collection, match.items, users, is_named, is_imported)
        else:
            first = len(items)
            items.append(_untextured(own))
        if is_imported:
            keep_identity(items[first], own, items[first].get("name"))
        if is_named and collection == MATERIALS:
            _restore_pruned(items[first], own)
            _restore_alpha_mode(items[first], own)
            if is_imported and (used := scene.used_in_textures.get(index)):
                restore_textures(self._root, first, own, used)
            if not is_imported and dig(own, BASE_COLOUR) == [0, 0, 0, 1]:
                surface = items[first].setdefault("pbrMetallicRoughness", {})
                surface.setdefault("baseColorFactor", [0, 0, 0, 1])
        return first

    def _copy(
        self,
        collection: str,
        exported: Sequence[int],
        users: frozenset[int],
        is_named: bool,
        is_imported: bool,
    ) -> int:
        """Give some nodes a copy of an item. Graphs that want one for the same nodes share it.

        A copy that its graph names also takes the place of those made for other graphs.
        """
        items = array_at(self._root, collection)
        copies = self._copies.setdefault((collection, tuple(exported)), {})
        if not (users and users in copies):
            copies[users] = len(items)
            items.append(copy_json(items[exported[0]]))
        for node in sorted(users):
            earlier = self._given.setdefault((collection, tuple(exported), node), [])
            replaced = {*exported, *(earlier if is_named else ())} - {copies[users]}
            if collection == MATERIALS and not is_imported:
                # A node that lacks the material has it in another look, or its instance's copy.
                had = replaced.intersection(self._materials_of(node))
                for material in had or {*(earlier or exported)[:1]} - {copies[users]}:
                    self._tinted.setdefault(material, {})[copies[users]] = None
            self._give(node, collection, replaced, copies[users])
            earlier.append(copies[users])
        return copies[users]

    def _materials_of(self, node: int) -> list[int]:
        primitives = value_at(
            self._root, f"/meshes/{self._file.nodes[node].get('mesh')}/primitives"
        )
        return [each["material"] for each in primitives or () if "material" in each]

    def _give(self, node: int, collection: str, replaced: set[int], copy: int) -> None:
        """Let a node have a copy in place of some items."""
        item = self._file.nodes[node]
        if collection == CAMERAS and item.get("camera") in replaced:
            item["camera"] = copy
        elif collection == LIGHTS and dig(item, f"extensions/{LIGHT}/light") in replaced:
            item["extensions"][LIGHT]["light"] = copy
        elif collection == MATERIALS and "mesh" in item:
            for primitive in self._own_mesh(node)["primitives"]:
                if primitive.get("material") in replaced:
                    primitive["material"] = copy

    def _own_mesh(self, node: int) -> Json:
        """Return a node's mesh, after giving it a copy if it shares one. The geometry is shared."""
        item, meshes = self._file.nodes[node], self._root["meshes"]
        if self._mesh_users[item["mesh"]] > 1:
            self._mesh_users[item["mesh"]] -= 1
            meshes.append(copy_json(meshes[item["mesh"]]))
            item["mesh"] = len(meshes) - 1
            self._mesh_users[item["mesh"]] = 1
        mesh: Json = meshes[item["mesh"]]
        return mesh

    def _move_weight_channels(self, holder: int, nodes: list[int]) -> None:
        target = {"node": holder, "path": "weights"}
        for animation in self._root["animations"] if target in channel_targets(self._root) else ():
            channels = animation["channels"]
            for channel in [each for each in channels if each["target"] == target]:
                channels.remove(channel)
                channels += [channel | {"target": target | {"node": each}} for each in nodes]


def _untextured(item: Json) -> Json:
    """Return a stand-in for what the host has not exported. Its textures are gone."""
    item = copy_json(item)
    for pointer, _ in list(texture_infos(item, "")):
        within, _, key = pointer.rpartition("/")
        del value_at(item, within)[key]
    return item


def _restore_alpha_mode(material: Json, own: Json) -> None:
    """The exporter takes an alpha of 1 as opaque, and one of 0 as masked. A graph may change it."""
    mode, colour = material.get("alphaMode"), dig(material, BASE_COLOUR)
    if own.get("alphaMode", "OPAQUE") != "OPAQUE" and (not mode or (colour and colour[3] == 0)):
        material |= {key: own[key] for key in ("alphaMode", "alphaCutoff") if key in own}
        if own["alphaMode"] != "MASK":
            material.pop("alphaCutoff", None)


def _restore_pruned(material: Json, own: Json) -> None:
    """The exporter drops volume, IOR and the like while a factor is 0, which a graph may raise."""
    for name, extension in (_untextured(own).get("extensions") or {}).items():
        is_look = name in ("KHR_materials_unlit", "KHR_materials_pbrSpecularGlossiness")
        if name.startswith("KHR_materials_") and not is_look and "emissive" not in name:
            material.setdefault("extensions", {}).setdefault(name, extension)
