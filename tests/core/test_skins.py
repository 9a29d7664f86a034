"""Babylon.js agrees about clicks, hovers and hiding on skinned meshes, once skins are fitted."""

import json
from copy import deepcopy
from itertools import product

import babylon
import pytest
from flowgraph_core import Builder
from flowgraph_core.formats.gltf.exporting.babylon_faults import avoid_babylon_faults
from flowgraph_core.formats.gltf.exporting.primitive_visibility import fit_primitive_visibility
from flowgraph_core.formats.gltf.exporting.skins import fit_skins
from support.graphs import graph_of, load, on_start, play, tick
from support.scenes import quad

TOP, GROUP, RIG, BONE, TIP, OTHER_BONE, BODY, COAT = range(8)
VISIBLE = "/nodes/{}/extensions/KHR_node_visibility/visible"
HANDLERS = ("onSelect", "onHoverIn", "onHoverOut")
IDENTITY = tuple(float(row == column) for row in range(4) for column in range(4))
LAYOUTS = list(product([1, 2], [RIG, GROUP, TOP, None], [1, 2]))
"""The number of root bones, the parent of the skinned BODY, and the number of its primitives."""


def rigged(root_bones=2, parent=RIG, primitives=1):
    """A rig as Blender exports it, without `skeleton`. COAT has the same skin, and is below RIG."""
    b = Builder()
    joints = b.accessor([(i % 3, 0, 0, 0) for i in range(4)], "B")
    mesh = quad(b, JOINTS_0=joints, WEIGHTS_0=b.accessor([(1.0, 0.0, 0.0, 0.0)] * 4))
    b.root["meshes"][mesh]["primitives"] *= primitives
    binds = b.accessor([IDENTITY] * 3)
    b.add("skins", {"joints": [BONE, TIP, OTHER_BONE], "inverseBindMatrices": binds})
    nodes = [{"translation": [i, 1, 0], "rotation": [0.6, 0, 0, 0.8]} for i in range(BODY)]
    b.root["nodes"] = nodes = [*nodes, {"mesh": mesh, "skin": 0}, {"mesh": mesh, "skin": 0}]
    parents = {GROUP: TOP, RIG: GROUP, BONE: RIG, TIP: BONE, BODY: parent, COAT: RIG}
    for child, above in (parents | {OTHER_BONE: RIG if root_bones == 2 else BONE}).items():
        if above is not None:
            nodes[above].setdefault("children", []).append(child)
    return b


def counting(b, nodes=(TOP, GROUP, RIG, BODY)):
    for node, handler in product(nodes, HANDLERS):
        count = b.variable(f"{handler} {node}", 0)
        b.node(f"event/{handler}", {"nodeIndex": node}).to(
            b.set(count, b.math("add", b.get(count), 1))
        )
    return b


def hiding(b, node):
    b.root["nodes"][node]["extensions"] = {"KHR_node_visibility": {"visible": True}}
    on_start(b, b.assign(VISIBLE.format(node), False))
    return b


def fitted(b):
    avoid_babylon_faults(root := b.json())
    assert load(root).diagnostics == []
    return root


def saved(roots, folder):
    for index, root in enumerate(roots):
        (folder / f"{index}.gltf").write_text(json.dumps(root))
    return [folder / f"{index}.gltf" for index in range(len(roots))]


def in_babylon(roots, folder, keys, inputs=()):
    results = babylon.play(saved(roots, folder), 3, inputs=inputs, probes={3: keys})
    assert [each.get("error") for each in results] == [None] * len(roots)
    return [each["values"]["3"] for each in results]


def counts_in_babylon(roots, folder, mesh):
    inputs = [(0, "select", mesh), (1, "hover", mesh), (2, "hover", -1)]
    keys = [f"var:{index}" for index in range(len(graph_of(roots[0])["variables"]))]
    return [[value for (value,) in each] for each in in_babylon(roots, folder, keys, inputs)]


def counts(root, mesh):
    player = play(root)
    player.select(mesh), player.hover(mesh), player.hover(None)
    return list(tick(player).variables)


def test_babylon_misses_an_armature_that_has_several_root_bones(tmp_path):
    roots = [counting(rigged(root_bones)).json() for root_bones in (1, 2)]
    assert counts_in_babylon(roots, tmp_path, BODY) == [[1] * 12, [1] * 6 + [0] * 3 + [1] * 3]


HAT, HOLDER, BADGE = range(8, 11)


def held(primitives=1):
    """HOLDER is between RIG and BODY, and also has BADGE. HAT is a child of BODY."""
    b = rigged(parent=None, primitives=primitives)
    nodes = b.root["nodes"]
    nodes += [{"mesh": quad(b)}, {"children": [BODY, BADGE]}, {"mesh": quad(b)}]
    nodes[BODY]["children"] = [HAT]
    nodes[RIG]["children"].append(HOLDER)
    return b


@pytest.mark.parametrize("mesh", [BODY, HAT, BADGE])
def test_handlers_fire_in_babylon_for_the_nodes_that_it_takes_from_below_them(mesh, tmp_path):
    builders = [counting(held(primitives), [RIG, HOLDER, BODY]) for primitives in (1, 2)]
    roots, expected = list(map(fitted, builders)), counts(builders[0].json(), mesh)
    avoid_babylon_faults(twice := deepcopy(roots[0]))
    for root in (*roots, twice):
        assert counts(root, mesh)[:9] == expected
    before, *after = counts_in_babylon([builders[0].json(), *roots, twice], tmp_path, mesh)
    assert after == [expected] * 3 and (before == expected) == (mesh == BADGE)


def test_a_relayed_click_comes_before_that_of_an_ancestor(tmp_path):
    b = held()
    order = b.variable("order", 0)
    for digit, node in enumerate((HOLDER, GROUP), 1):
        value = b.math("add", b.math("mul", b.get(order), 10), digit)
        b.node("event/onSelect", {"nodeIndex": node}).to(b.set(order, value))
    assert counts_in_babylon([fitted(b)], tmp_path, BODY)[0][0] == counts(b.json(), BODY)[0] == 12


@pytest.mark.parametrize("owner", [HOLDER, RIG])
def test_a_click_tells_which_skinned_mesh_was_clicked(owner, tmp_path):
    b = held()
    click = b.node("event/onSelect", {"nodeIndex": owner})
    is_body = b.node("ref/eq", a=click["selectedNode"], b=f"/nodes/{BODY}")
    click.to(b.set(b.variable("is body", False), is_body))
    for mesh in (BODY, COAT):
        assert counts(fitted(b), mesh)[0] == (mesh == BODY)
        found = counts_in_babylon([b.json(), fitted(b)], tmp_path, mesh)
        assert found == [[False], [mesh == BODY]]


def test_hiding_reaches_the_nodes_that_babylon_takes_from_below_their_ancestors(tmp_path):
    builders = [hiding(held(count), node) for count in (1, 2) for node in (HOLDER, BODY)]
    for b in [hiding(held(), HOLDER), hiding(held(), BODY)]:
        click = b.node("event/onSelect", {"nodeIndex": COAT})
        click.to(b.sequence(*(b.assign(VISIBLE.format(each), True) for each in (BODY, HOLDER))))
        builders.append(b)
    keys = [f"shown:{each}" for each in (BODY, HAT, COAT)]
    found = in_babylon(list(map(fitted, builders)), tmp_path, keys, [(1, "select", COAT)])
    hidden, shown = [{False}, {False}, {True}], [{True}] * 3
    assert [list(map(set, each)) for each in found] == [hidden] * 4 + [shown] * 2


@pytest.mark.parametrize("root_bones", [1, 2])
def test_a_rig_below_a_skinned_mesh_is_in_its_place_in_babylon(root_bones, tmp_path):
    roots = []
    for is_below_mesh in (False, True):
        b = rigged(root_bones)
        nodes, skin = b.root["nodes"], b.root["skins"][0]
        nodes += [{}, {"mesh": 0, "skin": 1}, {"translation": [4, 5, 6], "children": [8, 9]}]
        b.add(
            "skins", {"joints": [8], "skeleton": 10, "inverseBindMatrices": b.accessor([IDENTITY])}
        )
        nodes[9]["mesh"] = quad(
            b, JOINTS_0=b.accessor([(0,) * 4] * 4, "B"), WEIGHTS_0=b.accessor([(1.0, 0, 0, 0)] * 4)
        )
        nodes[9 if is_below_mesh else 10].setdefault("children", []).append(TOP)
        skin |= {"skeleton": TOP}
        roots.append(counting(b, [COAT]).json())
    avoid_babylon_faults(mended := deepcopy(roots[1]))
    right, wrong, found = in_babylon([*roots, mended], tmp_path, [f"vertices:{BODY}"])
    assert found[0] == pytest.approx(right[0], abs=1e-4) != wrong[0]


@pytest.mark.parametrize("mesh", [BODY, COAT])
def test_the_same_handlers_fire_in_babylon_once_the_skins_are_fitted(mesh, tmp_path):
    builders = [counting(rigged(*layout)) for layout in LAYOUTS]
    roots, expected = list(map(fitted, builders)), [counts(b.json(), mesh) for b in builders]
    assert [counts(root, mesh) for root in roots] == expected
    assert counts_in_babylon(roots, tmp_path, mesh) == expected


def test_the_same_meshes_are_hidden_in_babylon_once_the_skins_are_fitted(tmp_path):
    builders = [hiding(rigged(*each), node) for each in LAYOUTS for node in (TOP, RIG, BODY)]
    roots = list(map(fitted, builders))
    found = in_babylon(roots, tmp_path, [f"shown:{BODY}", f"shown:{COAT}"])
    for b, root, shown in zip(builders, roots, found, strict=True):
        for player in (play(b), play(root)):
            scene, slots = player.asset.scene, player.state.slots
            expected = [{scene.allows("visible", mesh, slots)} for mesh in (BODY, COAT)]
            assert list(map(set, shown)) == expected


def test_fitted_skins_are_valid_and_have_the_same_shape_in_babylon(tmp_path):
    builders = [hiding(counting(rigged(*layout)), GROUP) for layout in LAYOUTS]
    keys, roots = [f"vertices:{BODY}", f"vertices:{COAT}"], list(map(fitted, builders))
    before = in_babylon([b.json() for b in builders], tmp_path, keys)
    for old, new in zip(before, in_babylon(roots, tmp_path, keys), strict=True):
        assert new == [pytest.approx(each, abs=1e-4) for each in old]
    assert babylon.validator_errors(saved(roots, tmp_path)) == [[]] * len(roots)


@pytest.mark.parametrize(
    "b",
    [
        counting(rigged(1)),
        counting(rigged(2), [TOP, GROUP, BODY]),
        hiding(rigged(2), GROUP),
        hiding(rigged(2, primitives=2), BODY),
        rigged(2),
    ],
)
def test_a_file_on_which_babylon_agrees_is_not_changed(b):
    assert fitted(b) == b.json()


def test_fitting_twice_adds_one_node_and_the_graph_still_counts_its_own():
    b = counting(rigged(), [RIG])
    b.node("event/onTick").to(b.set(b.variable("n", 0), b.pointer("get", "/nodes.length", "int")))
    once = fitted(b)
    fit_skins(twice := deepcopy(once))
    assert once == twice and (len(once["nodes"]), len(once["skins"])) == (9, 1)
    assert tick(play(once)).variables["n"] == 8


def test_bones_keep_their_parent_where_the_graph_reads_it():
    b = counting(rigged(), [RIG])
    on_start(b, b.log("{x}", x=b.pointer("get", "/nodes/[n]/parent", "ref", n=BONE)))
    assert fitted(b)["nodes"] == b.json()["nodes"]


def test_babylon_hides_many_unskinned_meshes_of_several_primitives_with_their_parent(tmp_path):
    b = Builder()
    mesh = quad(b)
    b.root["meshes"][mesh]["primitives"] *= 2
    b.root["nodes"] = [{"children": [*range(1, 301)]}, *({"mesh": mesh} for _ in range(300))]
    once = fitted(hiding(b, 0))
    found = in_babylon([b.json(), once], tmp_path, ["shown:1", "shown:300"])
    assert [list(map(set, each)) for each in found] == [[{True}] * 2, [{False}] * 2]
    fit_primitive_visibility(twice := deepcopy(once))
    assert twice == once


def test_a_mesh_of_several_primitives_starts_hidden_below_a_hidden_ancestor(tmp_path):
    b = Builder()
    mesh = quad(b)
    b.root["meshes"][mesh]["primitives"] *= 2
    hidden = {"KHR_node_visibility": {"visible": False}}
    b.root["nodes"] = [{"children": [1], "extensions": hidden}, {"children": [2]}, {"mesh": mesh}]
    b.node("event/onStart")
    found = in_babylon([b.json(), fitted(b)], tmp_path, ["shown:2"])
    assert found == [[[True, True]], [[False, False]]]
