"""Puts several assets into one file, with their members in any order, as an export does."""

from copy import deepcopy
from itertools import chain, pairwise

from flowgraph_core.formats.gltf.exporting.graph_fitting import GraphFit, fit_graph
from flowgraph_core.formats.gltf.exporting.graph_merging import merge_graphs
from flowgraph_core.formats.gltf.read_only_properties import value_at
from flowgraph_core.formats.gltf.references import LIGHTS, OWNER
from support.graphs import graph_of

COLLECTIONS = ("/nodes", "/materials", "/cameras", "/animations", "/meshes", "/skins", LIGHTS)
APPENDED = ("accessors", "bufferViews", "buffers")


def shuffled_blocks(random, counts):
    """For each of some counts, as many places in one array: blocks of them, in any order."""
    blocks = []
    for owner, count in enumerate(counts):
        cuts = sorted({0, count, *(random.randint(0, count) for _ in range(3))})
        blocks += [(owner, range(a, b)) for a, b in pairwise(cuts)]
    random.shuffle(blocks)
    places = [[-1] * count for count in counts]
    for place, (owner, index) in enumerate((o, i) for o, block in blocks for i in block):
        places[owner][index] = place
    return places


def moved(pointer, indices):
    """The merged file's pointer for one of an asset's."""
    if not (match := OWNER.match(pointer)):
        return pointer
    return f"{match[1]}/{indices[match[1]][int(match[2])]}{pointer[match.end() :]}"


def merged_file(random, roots):
    """One .gltf of several that have embedded buffers, and the indices that each has in it."""
    roots = deepcopy(roots)
    members = {c: [value_at(root, c) or [] for root in roots] for c in COLLECTIONS}
    places = {c: shuffled_blocks(random, list(map(len, members[c]))) for c in COLLECTIONS}
    indices = [{c: places[c][owner] for c in COLLECTIONS} for owner in range(len(roots))]
    file = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}], "extensions": {}}
    graphs = []
    for root, own in zip(roots, indices, strict=True):
        _renumber(root, own, {key: len(file.setdefault(key, [])) for key in APPENDED})
        for key in APPENDED:
            file[key] += root.get(key, [])
        file["scenes"][0]["nodes"] += [own["/nodes"][i] for i in root["scenes"][0]["nodes"]]
        graphs.append(fit_graph(graph_of(root), GraphFit(own, {c: len(own[c]) for c in own})))
    for collection in COLLECTIONS:
        pairs = zip(chain(*places[collection]), chain(*members[collection]), strict=True)
        items = [item for _, item in sorted(pairs, key=lambda pair: pair[0])]
        if collection != LIGHTS:
            file[collection[1:]] = items
        elif items:
            file["extensions"]["KHR_lights_punctual"] = {"lights": items}
    file["extensions"]["KHR_interactivity"] = {"graphs": [merge_graphs(graphs)]}
    file["extensionsUsed"] = sorted({name for root in roots for name in root["extensionsUsed"]})
    return {key: part for key, part in file.items() if part != []}, indices


def _renumber(root, indices, first):
    def change(owner, key, collection):
        if key in owner:
            old, new = owner[key], indices[collection]
            owner[key] = [new[each] for each in old] if isinstance(old, list) else new[old]

    def shift(owner, key, array):
        if key in owner:
            owner[key] += first[array]

    for node in root.get("nodes", ()):
        change(node, "children", "/nodes")
        change(node, "mesh", "/meshes")
        change(node, "skin", "/skins")
        change(node, "camera", "/cameras")
        change(node.get("extensions", {}).get("KHR_lights_punctual", {}), "light", LIGHTS)
    for skin in root.get("skins", ()):
        change(skin, "joints", "/nodes")
        change(skin, "skeleton", "/nodes")
        shift(skin, "inverseBindMatrices", "accessors")
    for primitive in (each for mesh in root.get("meshes", ()) for each in mesh["primitives"]):
        change(primitive, "material", "/materials")
        shift(primitive, "indices", "accessors")
        for attributes in (primitive["attributes"], *primitive.get("targets", ())):
            for name in attributes:
                shift(attributes, name, "accessors")
    for animation in root.get("animations", ()):
        for sampler in animation["samplers"]:
            shift(sampler, "input", "accessors")
            shift(sampler, "output", "accessors")
        for target in (channel["target"] for channel in animation["channels"]):
            change(target, "node", "/nodes")
            if holder := target.get("extensions", {}).get("KHR_animation_pointer"):
                holder["pointer"] = moved(holder["pointer"], indices)
    for accessor in root.get("accessors", ()):
        shift(accessor, "bufferView", "bufferViews")
    for view in root.get("bufferViews", ()):
        shift(view, "buffer", "buffers")
