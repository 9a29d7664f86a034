"""Plays a case as the corpus describes them, and compares it with Babylon's results."""

import json
import math

import flowgraph_core as fg
from flowgraph_core import formats
from flowgraph_core.formats.babylon.identity import EXTENSION as BABYLON
from flowgraph_core.formats.babylon.literals import parse
from flowgraph_core.formats.babylon.scene import COORDINATES, OWN
from flowgraph_core.formats.babylon.values import Ref, from_euler, show, to_number, type_of
from flowgraph_core.formats.gltf import parse_document
from flowgraph_core.formats.gltf.bounds import BOUNDS
from flowgraph_core.values import Items

from .bodies import PHYSICS, Bodies

LEVELS = ["log", "warn", "error"]
TOUCHES = {"pointerDown": "press", "pointerUp": "release", "pointerMove": "move"}


def in_scene(graph, described):
    """An asset whose scene holds Babylon's own numbers."""
    b, meshes = Bodies(described.get("gravity")), described["meshes"]
    materials = [each["name"] for each in described["materials"]]
    for each in described["materials"]:
        colour = [*(x**2.2 for x in each["diffuseColor"]), 1]
        b.add(
            "materials", {"name": each["name"], "pbrMetallicRoughness": {"baseColorFactor": colour}}
        )
    for each in meshes:
        part = {"material": materials.index(each["material"])} if each["material"] else {}
        node = {"name": each["name"], "mesh": b.add("meshes", {"primitives": [part]})}
        node |= {"translation": each["position"], "scale": each["scaling"]}
        node |= {"rotation": from_euler(each["rotation"])}
        node |= {"children": [i for i, x in enumerate(meshes) if x["parent"] == each["name"]]}
        if "body" in each:
            node["extensions"] = {PHYSICS: _body(b, each)}
        b.add("nodes", node | {BOUNDS: [[side * x / 2 for x in each["size"]] for side in (-1, 1)]})
    for index, each in enumerate(described.get("lights", ())):
        b.add(
            "nodes", {"name": each["name"], "extensions": {"KHR_lights_punctual": {"light": index}}}
        )
    for group in described["animationGroups"]:
        (track,) = group["animations"]
        index = [each["name"] for each in meshes].index(track["target"])
        x, _, z = meshes[index]["position"]
        times, values = zip(
            *((k["frame"] / 60, (x, k["value"], z)) for k in track["keys"]), strict=True
        )
        b.animation(f"/nodes/{index}/translation", times, values)
        b.root["animations"][-1]["name"] = group["name"]
    lights = [{"type": "point", "intensity": x["intensity"]} for x in described.get("lights", ())]
    b.root["extensions"] |= {"KHR_lights_punctual": {"lights": lights}}
    b.root["extensions"][BABYLON] = {"flowGraph": graph, COORDINATES: OWN}
    return formats.read(parse_document(json.dumps(b.json()).encode()))


def _body(b, described):
    """The extension for what Babylon calls an aggregate. Its `shape` is by default a box."""
    own, size = described["body"], described["size"]
    sizes = {"box": {"size": size}, "sphere": {"radius": size[0] / 2}, "plane": {}}
    shape = b.shape(kind := own.get("shape", "box"), **sizes[kind])
    material = None
    if "friction" in own:
        frictions = dict.fromkeys(("staticFriction", "dynamicFriction"), own["friction"])
        material = frictions | {"restitution": own["restitution"]}
    motion = {"motion": {"mass": own["mass"]}} if own["mass"] else {}
    return {"collider": b.collider(shape, material), **motion}


def give(player, scene, given):
    kind, point = given["type"], scene.point(given.get("point"))
    if kind == "pick":
        player.select(given["mesh"], point, scene.point(given["origin"]), given["pointerId"])
    elif kind == "hover":
        player.hover(given["mesh"], given["pointerId"])
    elif kind in TOUCHES:
        getattr(player, TOUCHES[kind])(given["mesh"], point, given["pointerId"])
    elif kind == "customEvent":
        player.send(given["id"], {k: parse(v, scene.find) for k, v in given["data"].items()})
    else:
        held = [each for each in ("shift", "ctrl", "alt", "meta") if given.get(f"{each}Key")]
        how = kind == "keyDown", given["key"], given.get("repeat", False), held
        player.give(player.inputs.key(given["code"], *how))


def wanted(tagged, scene):
    if isinstance(tagged, dict) and tagged.get("className") == "undefined":
        return None
    if isinstance(tagged, list):
        return Items(wanted(each, scene) for each in tagged)
    return parse(tagged, scene.find)


def is_close(a, b, tolerance=1e-5):
    if type_of(a) != type_of(b):
        return False
    if isinstance(a, tuple):
        return len(a) == len(b) and all(
            is_close(x, y, tolerance) for x, y in zip(a, b, strict=True)
        )
    if type(a) is float:
        return math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance) or (a != a and b != b)
    return a == b


def differences(asset, expected, player=None, tolerance=1e-5):
    player = player or fg.Player(asset)
    coordinator = player.graph.nodes[0].config["block"].coordinator
    scene, found, log = coordinator.scene, [], []
    checkpoints = {each["frame"]: each for each in expected["checkpoints"]}
    for frame in range(expected["frames"] + 1):
        for given in (each for each in expected["inputs"] if each["frame"] == frame):
            give(player, scene, given)
        player.tick() if frame else player.start()
        log += [each for each in player.outbox.drain() if isinstance(each, fg.LogLine)]
        point = checkpoints.get(frame, {"variables": [], "nodes": {}})
        contexts = [context for graph in point["variables"] for context in graph]
        pairs = [
            (name, player.variables[own[name]] if name in own else "absent", values.get(name))
            for (_, _, own), values in zip(coordinator.contexts, contexts, strict=False)
            for name in {**own, **values}
        ]
        pairs += [
            (
                f"{name}.{path}",
                coordinator.paths.read(player.state, scene.find({"name": name}), path),
                value,
            )
            for name, values in point["nodes"].items()
            for path, value in values.items()
        ]
        found += [
            (frame, *each)
            for each in pairs
            if not is_close(each[1], wanted(each[2], scene), tolerance)
        ]
    for line, theirs in zip(log, expected["log"], strict=False):
        value = wanted(theirs["value"], scene)
        text = scene.name_of(value) if type(value) is Ref else show(value)
        is_same = line.text == text or (
            type(value) is float and is_close(to_number(line.text), value)
        )
        if not (
            is_same and (line.frame, LEVELS[line.severity]) == (theirs["frame"], theirs["level"])
        ):
            found.append((line, theirs))
    return found + log[len(expected["log"]) :] + expected["log"][len(log) :]
