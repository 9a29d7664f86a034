"""Pointer templates and the object model."""

import math

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder, Typed
from flowgraph_core.formats.gltf.builder import LINEAR
from flowgraph_core.pointer_template import parse_template
from hypothesis import given
from hypothesis import strategies as st
from support.graphs import logged, look_up, on_start, play, tick

OURS = "/extensions/KHR_interactivity"
LIGHTS = "/extensions/KHR_lights_punctual/lights"
TURN = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]


@pytest.fixture
def b():
    return Builder(
        nodes=[
            {"children": [1, 2], "translation": [1, 0, 0], "rotation": TURN, "mesh": 0},
            {"translation": [2, 0, 0], "mesh": 1, "weights": [0.5, 0.25], "camera": 0, "skin": 0},
            {"matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 4, 5, 6, 1], "mesh": 1},
            {"extensions": {"KHR_lights_punctual": {"light": 1}}},
        ],
        meshes=[
            {"primitives": [{"material": 1}]},
            {"primitives": [{"targets": [{}, {}]}], "weights": [1, 0.75]},
        ],
        materials=[{}, {"pbrMetallicRoughness": {}, "doubleSided": True}],
        cameras=[{"perspective": {"yfov": 1, "znear": 0.1}}],
        skins=[{"joints": [2], "skeleton": 0}],
        extensions={"KHR_lights_punctual": {"lights": [{"type": "point"}, {"spot": {}}]}},
        extensionsUsed=["KHR_interactivity", "KHR_lights_punctual", "VND_unknown"],
    )


@pytest.mark.parametrize(
    ("pointer", "collection", "index"),
    [
        ("/nodes/0/children/1", "/nodes", 2),
        ("/nodes/1/parent", "/nodes", 0),
        ("/nodes/1/mesh", "/meshes", 1),
        ("/nodes/1/camera", "/cameras", 0),
        ("/nodes/1/skin", "/skins", 0),
        ("/nodes/3/extensions/KHR_lights_punctual/light", LIGHTS, 1),
        ("/meshes/0/primitives/0/material", "/materials", 1),
        ("/scenes/0/nodes/1", "/nodes", 3),
        ("/skins/0/joints/0", "/nodes", 2),
        ("/skins/0/skeleton", "/nodes", 0),
    ],
)
def test_links_are_served_as_references_or_indices(b, pointer, collection, index):
    assert look_up(b, pointer, "ref") == f"{collection}/{index}"
    assert look_up(b, pointer, "int") == index


@pytest.mark.parametrize(
    ("pointer", "type_", "expected"),
    [
        ("/scene", "int", 0),
        ("/scene", "ref", None),
        ("/animations.length", "int", 0),
        ("/nodes/1/children.length", "int", 0),
        ("/nodes/9/children.length", "int", None),
        ("/nodes/0/parent", "ref", None),
        ("/nodes/0/weights.length", "int", 0),
        ("/nodes/3/weights.length", "int", None),
        ("/meshes/1/weights.length", "int", 2),
        ("/nodes/1/weights/1", "float", 0.25),
        ("/nodes/2/weights/1", "float", 0.75),
        ("/nodes/1/weights/2", "float", None),
        ("/nodes/1/weights", "float2", None),
        ("/nodes/2/translation", "float3", (4, 5, 6)),
        ("/nodes/2/scale", "float3", None),
        ("/nodes/0/translation", "float4", None),
        ("/nodes/0/translation/0", "float", None),
        *((f"/nodes/{key}/matrix", "float4x4", None) for key in ("00", "-1", "٠", "4", "9" * 986)),  # noqa: RUF001
        ("/materials/0/doubleSided", "bool", False),
        ("/materials/0/alphaCutoff", "float", 0.5),
        ("/materials/0/normalTexture/scale", "float", None),
        ("/materials/1/pbrMetallicRoughness/metallicFactor", "float", 1),
        ("/cameras/0/perspective/zfar", "float", None),
        (f"{LIGHTS}/0/spot/outerConeAngle", "float", None),
        (f"{LIGHTS}/1/spot/outerConeAngle", "float", math.pi / 4),
        ("/nodes/0/extensions/KHR_node_visibility/visible", "bool", None),
        (f"{OURS}/asset/majorVersion", "int", 2),
        (f"{OURS}/asset/extensions/KHR_lights_punctual/enabled", "bool", True),
        (f"{OURS}/asset/extensions/KHR_materials_ior/enabled", "bool", None),
        (f"{OURS}/asset/extensions/VND_unknown/enabled", "bool", None),
        (f"{OURS}/limits/maxActiveDelays", "int", 65536),
        ("", "int", None),
    ],
    ids=lambda part: str(part)[:40],
)
def test_get(b, pointer, type_, expected):
    assert look_up(b, pointer, type_) == expected


@pytest.mark.parametrize("digits", [987, 5000])
def test_a_pointer_past_the_limit_is_refused(b, digits):
    with pytest.raises(fg.FlowgraphError, match="a pointer has at most 1,000 characters"):
        look_up(b, f"/nodes/{'9' * digits}/matrix", "float4x4")


@pytest.mark.parametrize(
    ("template", "argument", "expected"),
    [
        ("/nodes/[n]/translation", 1, (2, 0, 0)),
        ("/nodes/[n]/translation", -1, None),
        ("/nodes/{n}/translation", "/nodes/1", (2, 0, 0)),
        ("/nodes/{n}/translation", "/nodes/0/children/0", (2, 0, 0)),
        ("/nodes/{n}/translation", "/materials/1", None),
        ("/nodes/{n}/translation", "/nodes/1/", None),
        ("/nodes/{n}/translation", Typed("ref"), None),
    ],
)
@pytest.mark.parametrize("computed", [False, True])
def test_parameters(b, template, argument, expected, computed):
    source = b.get(b.variable("argument", argument)) if computed else argument
    assert look_up(b, template, "float3", n=source) == expected


def test_matrices_follow_a_write_at_once(b):
    world = b.pointer("get", "/nodes/1/globalMatrix", "float4x4")
    place = b.node("math/matDecompose", a=world)["translation"]
    before, after = (b.variable(name, Typed("float3")) for name in ("before", "after"))
    move = b.pointer("set", "/nodes/0/translation", "float3", value=(0.0, 0.0, 7.0))
    on_start(b, b.set(before, place), move, b.set(after, place))
    player = play(b)
    assert player.variables[before] == pytest.approx((1, 2, 0))
    assert player.variables[after] == pytest.approx((0, 2, 7))
    player.set("/nodes/2/translation", (7, 8, 9))
    assert player.get("/nodes/2/matrix") == (2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 7, 8, 9, 1)


@pytest.mark.parametrize(
    ("pointer", "value", "fired"),
    [
        ("/nodes/9/scale", (1.0, 1.0, 1.0), "err"),
        ("/nodes/0/scale", 1.0, "err"),
        ("/nodes/2/rotation", (0.0, 0.0, 0.0, 1.0), "err"),
        ("/nodes/0/matrix", (0.0,) * 16, "err"),
        ("/nodes/1/weights", (0.0, 0.0), "err"),
        (f"{OURS}/activeCamera/position", (0.0, 0.0, 0.0), "err"),
        ("/materials/1/pbrMetallicRoughness/metallicFactor", 2.0, "out"),
    ],
)
@pytest.mark.parametrize("op", ["set", "interpolate"])
def test_writing(b, op, pointer, value, fired):
    type_ = {1: "float", 16: "float4x4"}.get(
        n := len(value) if isinstance(value, tuple) else 1, f"float{n}"
    )
    node = b.pointer(op, pointer, type_, value=value, duration=1.0, **LINEAR)
    on_start(b, node.to(out=b.log("out"), err=b.log("err")))
    assert logged(play(b, strict=False)) == [fired]


def test_one_node_interpolates_many_rotations_by_slerp_along_its_curve(b):
    loop = b.node("flow/for", startIndex=0, endIndex=2)
    curve = {"duration": 1.0, "p1": (0.42, 0.0), "p2": (1.0, 1.0)}
    turn = b.pointer(
        "interpolate",
        "/nodes/[i]/rotation",
        "float4",
        i=loop["index"],
        value=(0.0, 0.0, 1.0, 0.0),
        **curve,
    )
    on_start(b, loop.to(loopBody=turn.to(done=b.log("done"))))
    player = play(b, 30)
    angle = 0.3153568 * math.pi / 2
    assert player.get("/nodes/1/rotation") == pytest.approx(
        (0, 0, math.sin(angle), math.cos(angle)), abs=1e-5
    )
    player.set("/nodes/0/rotation", (0, 0, 0, 1))
    assert logged(tick(player, 30)) == ["done"]
    assert player.get("/nodes/0/rotation") == (0, 0, 0, 1)


def test_the_active_camera_has_exactly_one_projection(b):
    b.node("event/onStart")
    player, camera = play(b), f"{OURS}/activeCamera"
    assert (
        math.hypot(*player.get(f"{camera}/rotation")) == 1
        and player.get(f"{camera}/perspective/yfov") > 0
    )
    assert math.isnan(player.get(f"{camera}/orthographic/xmag"))
    player.set_camera(fg.Camera(position=(1, 2, 3), orthographic=(4, 3, 0, 9)))
    assert (player.get(f"{camera}/position"), player.get(f"{camera}/orthographic/ymag")) == (
        (1, 2, 3),
        3,
    )
    assert math.isnan(player.get(f"{camera}/perspective/yfov"))


@pytest.mark.parametrize(
    "segment",
    "~2 [ { [] {} [index {index [i[ndex] [i{ndex] {i[ndex} {i{ndex} [i]ndex] [i}ndex] {i]ndex} "  # noqa: SIM905
    "{i}ndex} [[i[ndex]] {{i{ndex}} [[index] {{index} [a]/{a} [a}".split(),
)
def test_bad_templates(segment):
    with pytest.raises(ValueError, match=r"tilde|parameter"):
        parse_template(f"/nodes/{segment}/scale")


def test_escapes_in_templates():
    template = parse_template("/nodes/{~0~01}/[my~1index]/{{a}}/[[b]]")
    assert template.parameters == (("~~1", "ref"), ("my/index", "int"))
    assert template.fill(["/nodes/3", 2]) == "/nodes/3/2/{a}/[b]"


@given(st.text("[]{}ab"))
def test_any_text_with_its_brackets_doubled_is_literal(text):
    doubled = "".join(c * 2 if c in "[]{}" else c for c in text)
    assert parse_template(f"/{doubled}").fill([]) == f"/{text}"
