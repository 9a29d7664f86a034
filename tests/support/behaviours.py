"""A small scene with a real `SceneIndex`, and short ways to write and play behaviour trees."""

import json
from itertools import count

import flowgraph_core as fg
from flowgraph_core.authoring.compiler import compile_behaviours
from flowgraph_core.authoring.model import (
    ACTION,
    GROUP,
    MATERIAL,
    OBJECT,
    Target,
    Tree,
    TreeLink,
    TreeNode,
    Use,
)
from flowgraph_core.authoring.scene_index import Look, NodeAxes, Part, TargetError
from flowgraph_core.formats.gltf.document import parse_document
from flowgraph_core.formats.gltf.properties import FLAGS
from flowgraph_core.formats.gltf.reader import TRAITS, read

_ids = count(1)
LIGHTS = "/extensions/KHR_lights_punctual/lights"


class SmallScene:
    """A glTF scene that grows as it is asked for things, as the add-on's does."""

    def __init__(self):
        self.builder = fg.Builder(nodes=[], extensionsUsed=[*FLAGS.values()])
        self.root, self.node_axes, self._known, self._colours = self.builder.root, {}, {}, {}
        self.armatures, self.unit_scale = {}, 1.0

    def object(self, name, parent=None, colours=((0.8, 0.8, 0.8, 1.0),), axes=None, **properties):
        index = self.builder.add("nodes", {"name": name, **properties})
        if parent:
            self.root["nodes"][parent.id].setdefault("children", []).append(index)
        self.node_axes[index], self._colours[index] = axes or NodeAxes(), colours
        return Target(OBJECT, index, name)

    def material(self, name):
        return Target(MATERIAL, self.builder.add("materials", {"name": name}), name)

    def action(self, target, seconds=1.0):
        """Add an Action that moves an object from 0 to 1 along X."""
        pointer = f"/nodes/{target.id}/translation"
        self.builder.animation(pointer, [0, seconds], [(0, 0, 0), (1, 0, 0)])
        index = self._known["action", target.id] = len(self.root["animations"]) - 1
        return Target(ACTION, index, "Slide")

    def _once(self, key, make):
        if key not in self._known:
            self._known[key] = make()
        return self._known[key]

    def node(self, target, within):
        if target.id not in self.node_axes:
            raise TargetError(f'The object "{target.name}" is gone.')
        return target.id

    body = trigger = node

    def placing_node(self, target, within):
        return self.placed_by(self.node(target, within))

    def parent_node(self, target, within):
        own, nodes = self.placing_node(target, within), enumerate(self.root["nodes"])
        return next((index for index, each in nodes if own in each.get("children", ())), None)

    def placed_by(self, node):
        return self.armatures.get(node, node) if node in self.node_axes else None

    def unit(self):
        return self.unit_scale

    def clickable_nodes(self, top):
        children = self.root["nodes"][top].get("children", ())
        return [top, *(each for child in children for each in self.clickable_nodes(child))]

    def all_nodes(self, named):
        return list(self.node_axes)

    def body_nodes(self, top):
        return list(self.node_axes)

    def gravity_strength(self):
        return 1.0

    def axes(self, node):
        return self.node_axes[node]

    def member(self, target, within):
        collection = {OBJECT: "nodes", MATERIAL: "materials", ACTION: "animations"}[target.kind]
        return f"/{collection}/{target.id}"

    def own_materials(self, target, within):
        def make():
            surfaces = [{"baseColorFactor": [*each]} for each in self._colours[target.id]]
            return [self.builder.add("materials", {"pbrMetallicRoughness": s}) for s in surfaces]

        return self._once(("materials", self.node(target, within)), make)

    def first_material(self, target, within):
        return self._once("first material", lambda: self.material("Own"))

    def is_see_through(self, material):
        return self.root["materials"][material]["pbrMetallicRoughness"]["baseColorFactor"][3] < 1

    def material_variant(self, target, material, within):
        flag = {"KHR_node_visibility": {"visible": material is None}}
        key = ("variant", self.node(target, within), material)
        return self._once(key, lambda: self.object("Variant", target, extensions=flag).id)

    def material_looks(self, target, material, within):
        return [Look(*(self.material_variant(target, each, within) for each in (None, material)))]

    def variant_looks(self, name, within):
        raise TargetError("No object has glTF material variants.")

    def parts(self, whole, within):
        nodes = self.root["nodes"]
        children = nodes[self.node(whole, within)].get("children", ())
        children = [each for each in children if nodes[each]["name"] != "Variant"]
        if not children:
            raise TargetError(f"{whole.name} has no children.")
        return [Part(Target(OBJECT, each, "Part"), (each, 0.0, 1.0)) for each in children]

    def light(self, target, within):
        def make():
            extension = self.root.setdefault("extensions", {}).setdefault("KHR_lights_punctual", {})
            extension.setdefault("lights", []).append({"type": "point", "intensity": 500.0})
            return len(extension["lights"]) - 1

        return self._once(("light", self.node(target, within)), make), 50.0

    def shape_key(self, target, name, within):
        if name != "Smile":
            raise TargetError(f'"{target.name}" has no shape key "{name}".')
        mesh = {"primitives": [{"attributes": {}, "targets": [{}, {}]}]}
        node = self.root["nodes"][self.node(target, within)]
        node["mesh"] = self._once("mesh", lambda: self.builder.add("meshes", mesh))
        return f"/nodes/{target.id}/weights/1"

    def animation(self, action, target, within):
        return action.id if action else self._known["action", target.id]

    def asset(self, compiled):
        return fg.Asset(self.builder.asset().scene, [compiled.graph], 0, [], [TRAITS])

    def file(self, compiled):
        root, graph = self.builder.json(), compiled.to_json(self.builder.asset().scene)
        root.setdefault("extensions", {})["KHR_interactivity"] = {"graphs": [graph]}
        root["extensionsUsed"].append("KHR_interactivity")
        return root

    def exported(self, compiled):
        """Return the asset that a strict reader makes of the compiled graph's JSON."""
        text = json.dumps(self.file(compiled), allow_nan=False)
        asset = read(parse_document(text.encode()), strict=True)
        assert not asset.diagnostics
        return asset

    def compile(self, *uses):
        compiled = compile_behaviours(uses, self)
        assert not compiled.errors
        return compiled

    def play(self, *uses, exported=False):
        """Return a player that has started."""
        compiled = self.compile(*uses)
        player = fg.Player(self.exported(compiled) if exported else self.asset(compiled))
        player.start()
        return player


class TreeWriter:
    """Writes a tree. Nodes are placed from the top down, and are known by their names."""

    def __init__(self, name="Tree", **fields):
        self.name, self.fields, self.id = name, fields, next(_ids)
        self.nodes, self.links = [], []

    def add(self, kind, settings=None, *, after=None, name=None, muted=False, **inputs):
        """Add a node. An input that is a list is a link: `[node, socket]`, as is `after`."""
        group = kind if isinstance(kind, Tree) else None
        kind = GROUP if group else kind if "/" in kind or "group" in kind else f"artist/{kind}"
        name = name or f"{kind.rpartition('/')[2]} {len(self.nodes):03}"
        constants = {key: each for key, each in inputs.items() if not isinstance(each, list)}
        place = (0.0, -100.0 * len(self.nodes))
        self.nodes.append(TreeNode(name, kind, settings or {}, constants, group, "", muted, place))
        for key in inputs.keys() - constants.keys():
            self.link(*inputs[key], name, key)
        if after:
            self.link(*(after if isinstance(after, list) else [after, "out"]), name, "in")
        return name

    def log(self, message, after, value=None, type_="float"):
        if value is None:
            return self.add("log", {"message": message}, after=after)
        return self.add("log", {"message": message, "type": type_}, after=after, value=value)

    def link(self, *ends):
        self.links.append(TreeLink(*ends))

    def tree(self):
        return Tree(self.id, self.name, [*self.nodes], [*self.links], **self.fields)

    def use(self, owner=None, **inputs):
        return Use(self.tree(), owner, inputs)


def run(player, seconds):
    for _ in range(round(seconds * 60)):
        player.tick()
