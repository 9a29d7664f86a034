"""KHR_physics_rigid_bodies in a running glTF graph."""

import json
from math import cos, dist, pi, sin
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import formats
from flowgraph_core.formats.gltf import parse_document
from flowgraph_core.formats.gltf.builder import LINEAR
from flowgraph_core.maths import matrix
from flowgraph_core.maths.vector import unit
from pytest import approx
from support.bodies import PHYSICS, SHAPES, Bodies, logged, motion, near, place_of, run

NONE = (0, 0, 0)
QUARTER_Z = (0, 0, sin(pi / 4), cos(pi / 4))
TILTED = (0.2, 0.4, 0.4, 0.8)


def friction(amount, **more):
    return {"staticFriction": amount, "dynamicFriction": amount, **more}


def test_a_body_falls_by_gravity_and_its_factor():
    b = Bodies()
    full, half = b.body((0, 0, 0)), b.body((5, 0, 0), motion={"gravityFactor": 0.5})
    player = b.play(60)
    assert [place_of(player, each)[1] for each in (full, half)] == approx([-4.92, -2.46], rel=0.005)
    assert player.get(motion(full, "linearVelocity")) == near((0, -9.81, 0))


@pytest.mark.parametrize(
    ("kind", "sizes", "scale", "height"),
    [
        ("box", {"size": (1, 3, 1)}, (2, 0.5, -2), 0.75),
        ("sphere", {"radius": 0.3}, (2, 2, 2), 0.6),
        ("sphere", {}, (3, 1, 3), 0.5),
        ("capsule", {"height": 1}, (1, 1, 1), 0.75),
        ("cylinder", {"height": 1, "radiusTop": 1, "radiusBottom": 1}, (1, 2, 1), 1),
        ("cylinder", {"height": 1, "radiusTop": 0, "radiusBottom": 1}, (1, 1, 2), 0.5),
    ],
)
def test_a_scaled_shape_rests_at_its_height(kind, sizes, scale, height):
    b = Bodies()
    b.static(collider=b.collider(b.shape("plane")))
    body = b.body((0, height + 0.05, 0), b.collider(b.shape(kind, **sizes)), scale=scale)
    assert place_of(b.play(25), body) == near((0, height, 0))


def test_a_barrels_hull_stands_still():
    b = Bodies()
    b.floor()
    ring = [(cos(i * pi / 16), y, sin(i * pi / 16)) for i in range(32) for y in (-0.5, 0.5)]
    mesh = b.add("meshes", {"primitives": [{"attributes": {"POSITION": b.accessor(ring)}}]})
    barrel = b.body((0, 0.6, 0), b.collider({"mesh": mesh, "convexHull": True}))
    player = b.play(200)
    assert place_of(player, barrel) == near((0, 0.5, 0))
    assert not player.machine.physics.is_awake(barrel)


@pytest.mark.parametrize("is_hull", [False, True])
@pytest.mark.parametrize("key", ["mesh", "node"])
def test_meshes_collide_as_triangles_or_hulls(key, is_hull):
    b = Bodies()
    mesh = b.cube_mesh()
    source = mesh if key == "mesh" else b.place((50, 0, 0), mesh=mesh)
    collider = b.collider({key: source, "convexHull": is_hull})
    b.static(collider=collider, scale=(10, 2, -10))
    body = b.body((1, 2.5, 2), collider, scale=(2, 2, 2))
    player = b.play(60)
    assert place_of(player, body) == near((1, 2, 2), 0.02)
    assert player.get(motion(body, "inertiaDiagonal")) == near((2 / 3,) * 3)


def test_colliders_below_a_motion_make_one_body_whose_mass_is_computed():
    b = Bodies()
    b.floor()
    body = b.place((0, 3, 0), physics={"motion": {}}, scale=(2, 2, 2))
    for x in (-1, 3):
        b.static((x, -0.5, 0), parent=body)
    b.node("event/onStart").to(b.log("{m}", m=b.pointer("get", motion(body, "mass"), "float")))
    player = b.play(60)
    assert place_of(player, body) == near((0, 2, 0))
    assert logged(player) == ["16"]
    assert player.get(motion(body, "centerOfMass")) == near((1, -0.5, 0))


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 2, 2), (-2, 2, 2), (2, -2, 2)])
def test_a_body_moves_the_same_under_any_parent(scale):
    def final(is_parented):
        b = Bodies()
        outer = matrix.compose((1, 2, 3), TILTED, scale)
        inner = matrix.compose((0.5, 1, 0), QUARTER_Z, (1, 2, 3))
        parent = b.place(matrix=outer) if is_parented else None
        body = b.body(parent=parent, matrix=inner if is_parented else matrix.multiply(outer, inner))
        b.node("event/onStart").to(b.push(body, (1.0, 2.0, 0.0), (0.5, 1.0, 2.0)))
        return b.play(30).get(f"/nodes/{body}/globalMatrix")

    assert final(True) == near(final(False), 1e-3)


def test_a_dynamic_body_ignores_its_parent_and_a_kinematic_one_follows():
    b = Bodies(NONE)
    carrier = b.body(motion={"linearVelocity": (1, 0, 0)})
    free = b.body((0, 5, 0), parent=carrier)
    fixed = b.body((0, 9, 0), parent=carrier, motion={"isKinematic": True})
    group = b.place()
    loose = b.body((0, 20, 0), parent=group)
    b.after(1, b.assign(f"/nodes/{group}/translation", (7.0, 0.0, 0.0)))
    player = b.play(60)
    assert [place_of(player, each)[0] for each in (carrier, free, fixed, loose)] == near(
        [1, 0, 1, 0]
    )
    assert player.machine.physics.pose(fixed).position == near((1, 9, 0))


@pytest.mark.parametrize("own", [None, {"isKinematic": True}, {}])
def test_an_animated_platform_carries_what_lies_on_it(own):
    b = Bodies()
    collider = b.collider(b.shape(size=(4, 1, 4)))
    platform = b.static(NONE, collider) if own is None else b.body(NONE, collider, own)
    load = b.body((0, 1, 0))
    clip = b.animation(f"/nodes/{platform}/translation", [0, 2], [(0, 0, 0), (2, 2, 0)])
    start = b.node("animation/start", animation=clip, startTime=0.0, endTime=2.0, speed=1.0)
    b.node("event/onStart").to(start)
    player = b.play(90)
    assert place_of(player, platform) == approx((1.5, 1.5, 0))
    assert place_of(player, load) == near((1.5, 2.5, 0), 0.15)
    assert (place_of(run(player, 90), platform)[1] < 0) == (own == {})


def test_a_static_collider_that_jumps_drops_its_sleeping_load_and_throws_nothing():
    b = Bodies()
    floor, load = b.floor(), b.body((0, 0.5, 0))
    b.after(4, b.assign(f"/nodes/{floor}/translation", (0.5, -1.0, 0.0)))
    assert place_of(b.play(300), load) == near((0, 0, 0))


def test_writing_a_dynamic_bodys_place_teleports_it_and_an_interpolation_holds_it():
    b = Bodies()
    first, second = b.body(motion={"linearVelocity": (1, 0, 0)}), b.body((9, 0, 0))
    pointer = f"/nodes/{second}/translation"
    ease = b.pointer(
        "interpolate", pointer, "float3", value=(9.0, 4.0, 0.0), duration=2.0, **LINEAR
    )
    b.node("event/onStart").to(ease)
    b.after(0.5, b.assign(f"/nodes/{first}/translation", (0.0, 50.0, 0.0)))
    player = b.play(60)
    assert place_of(player, first) == near((0.5, 50 - 9.81 * 3 / 8, 0), 0.02)
    assert place_of(player, second) == approx((9, 2, 0))


def test_a_kinematic_body_keeps_its_velocity_until_it_becomes_dynamic():
    b = Bodies()
    body = b.body(motion={"isKinematic": True, "linearVelocity": (2, 0, 0)}, rotation=QUARTER_Z)
    b.after(1, b.assign(motion(body, "isKinematic"), False))
    player = b.play(60)
    assert place_of(player, body) == near((0, 2, 0))
    assert place_of(run(player, 60), body) == near((0, 4 - 4.92, 0))


def test_writes_and_impulses_take_effect_in_order_and_at_once():
    b = Bodies(NONE)
    body = b.body()
    part = b.place(parent=body)
    speed, spin = (
        b.pointer("get", motion(body, f"{each}Velocity"), "float3")
        for each in ("linear", "angular")
    )
    at_point = b.node(
        "rigid_body/applyPointImpulse",
        nodeIndex=part,
        impulse=(0.0, 2.0, 0.0),
        position=(2.0, 0.0, 0.0),
    )
    steps = [
        b.push(body, (9.0, 0.0, 0.0)),
        b.assign(motion(body, "linearVelocity"), (1.0, 0.0, 0.0)),
    ]
    steps += [b.assign(motion(body, "mass"), 2.0), at_point, b.log("{v}", v=speed)]
    kept = b.variable("spin", (0.0, 0.0, 0.0))
    b.node("event/onStart").to(b.sequence(*steps, b.set(kept, spin)))
    player = b.play()
    assert logged(player) == ["(1, 1, 0)"] and player.variables["spin"] == near((0, 0, 12))


def test_the_same_velocity_can_be_set_again_from_inside_and_outside():
    b = Bodies()
    held, other = b.body(), b.body((5, 0, 0))
    b.node("event/onTick").to(b.assign(motion(held, "linearVelocity"), (0.0, 0.0, 0.0)))
    player = b.play(60)
    assert place_of(player, held)[1] > -0.2
    player.set(motion(other, "linearVelocity"), (0, 0, 0))
    assert player.get(motion(other, "linearVelocity")) == NONE
    assert run(player, 1).get(motion(other, "linearVelocity")) == near((0, -9.81 / 60, 0))


def test_zero_mass_and_inertia_are_infinite():
    b = Bodies(NONE)
    body = b.body(motion={"mass": 0, "inertiaDiagonal": (0, 2, 0)})
    b.node("event/onStart").to(b.push(body, (5.0, 0.0, 0.0), (1.0, 1.0, 1.0)))
    player = b.play(30)
    assert place_of(player, body) == NONE
    assert player.get(motion(body, "angularVelocity")) == near((0, 0.5, 0))


def test_shapes_materials_and_scale_follow_their_pointers():
    b = Bodies()
    b.floor(friction(0, frictionCombine="maximum"))
    ball = b.body((0, 0.5, 5), b.collider(b.shape("sphere")))
    grown = b.body((0, 0.5, 9))
    slider = b.body((0, 0.5, 0), b.collider(material=friction(0)), {"linearVelocity": (2, 0, 0)})
    b.after(
        1,
        b.assign(f"/extensions/{SHAPES}/shapes/1/sphere/radius", 0.7),
        b.assign(f"/nodes/{grown}/scale", (1.0, 1.2, 1.0)),
        b.assign(f"/extensions/{PHYSICS}/physicsMaterials/0/dynamicFriction", 0.4),
    )
    player = b.play(150)
    assert [place_of(player, each)[1] for each in (ball, grown)] == near([0.7, 0.6])
    assert place_of(player, slider)[0] == near(2 + 4 / (2 * 0.4 * 9.81), 0.03)
    assert player.get(f"/extensions/{PHYSICS}/physicsMaterials.length") == 2


def test_a_collider_that_is_scaled_to_nothing_is_gone_until_it_grows():
    b = Bodies()
    floor = b.static(collider=b.collider(b.shape(size=(9, 1, 9))), scale=NONE)
    early, late = b.body((0, 1.1, 0)), b.body((3, 9, 0))
    b.after(1, b.assign(f"/nodes/{floor}/scale", (1.0, 1.0, 1.0)))
    player = b.play(120)
    assert place_of(player, early)[1] < -5 and place_of(player, late)[1] == near(1)


@pytest.mark.parametrize(
    ("first", "second", "combined"),
    [
        (None, None, 0.5),
        (None, "multiply", 0.16),
        ("average", "maximum", 0.5),
        ("multiply", "average", 0.5),
        ("minimum", "maximum", 0.2),
        ("multiply", "minimum", 0.2),
        ("maximum", "multiply", 0.8),
    ],
)
def test_materials_combine_by_the_drafts_order(first, second, combined):
    def material(amount, rule):
        rules = {"frictionCombine": rule, "restitutionCombine": rule} if rule else {}
        return friction(amount, restitution=amount, **rules)

    b = Bodies()
    b.floor(material(0.2, first))
    flat = b.collider(b.shape(size=(2, 0.2, 2)), material(0.8, second))
    slider = b.body((0, 0.1, 0), flat, {"linearVelocity": (5, 0, 0)})
    falling = {"linearVelocity": (0, -3, 0), "gravityFactor": 0}
    ball = b.body((0, 1, 9), b.collider(b.shape("sphere"), material(0.8, second)), falling)
    player = b.play(30)
    assert player.get(motion(slider, "linearVelocity"))[0] == near(5 - combined * 9.81 / 2, 0.1)
    assert player.get(motion(ball, "linearVelocity"))[1] == near(3 * combined, 0.05)


def test_static_friction_holds_only_what_does_not_slide():
    b = Bodies((3, -10, 0))
    material = {"staticFriction": 0.5, "dynamicFriction": 0.1}
    b.floor(material)
    resting = b.body((0, 0.5, 0), b.collider(material=material))
    sliding = b.body((0, 0.5, 5), b.collider(material=material), {"linearVelocity": (1, 0, 0)})
    player = b.play(60)
    assert [place_of(player, each)[0] for each in (resting, sliding)] == near([0, 2], 0.03)


@pytest.mark.parametrize(
    ("own", "lands"),
    [
        (None, True),
        ({"collisionSystems": ["ghost"]}, False),
        ({"collisionSystems": ["ghost", "crate"]}, True),
        ({"collideWithSystems": ["ground"]}, True),
        ({"collideWithSystems": ["crate"]}, False),
        ({"notCollideWithSystems": ["ground"]}, False),
    ],
)
def test_filters_choose_what_collides(own, lands):
    b = Bodies()
    b.floor(filter_={"collisionSystems": ["ground"], "notCollideWithSystems": ["ghost"]})
    body = b.body((0, 0.6, 0), b.collider(filter_=own))
    assert (place_of(b.play(40), body)[1] > 0) == lands


@pytest.mark.parametrize("seed", range(3))
def test_a_body_below_an_uneven_scale_rests_on_the_floor_as_it_is_seen(seed):
    b, r = Bodies(), Random(seed)
    b.floor()
    turn = unit(tuple(r.gauss(0, 1) for _ in "xyzw"))
    parent = b.place((0, 3, 0), scale=(r.choice([1, -1]), r.uniform(1.5, 3), 1))
    box = b.body(parent=parent, rotation=turn, motion={"extras": {"angularDamping": 1}})
    world = b.play(300).get(f"/nodes/{box}/globalMatrix")
    assert world[13] - sum(map(abs, world[1:12:4])) / 2 == near(0, 0.01)


@pytest.mark.parametrize("speed", [2, 5, 12])
@pytest.mark.parametrize("kind", ["box", "sphere"])
def test_nothing_catches_on_the_seams_of_a_floor_but_a_step_stops_it(kind, speed):
    b, x = Bodies(), -1
    for width in (2, 1, 0.5, 3, 1, 1, 2.5):
        b.static((x + width / 2, -width / 2, 0), scale=(width, width, 2 + width))
        x += width
    b.static((x + 0.5, 0.5, 0), scale=(1, 3, 3))
    body = b.body((0, 0.5, 0), b.collider(b.shape(kind), friction(0, frictionCombine="minimum")))
    player = b.play(20)
    player.set(motion(body, "linearVelocity"), (speed, 0, 0))
    for frame in range(1, 9 * 60 // speed):
        assert place_of(run(player, 1), body) == near((speed * frame / 60, 0.5, 0), 0.004)
    assert place_of(run(player, 60), body)[0] < x - 0.45


def test_sockets_and_default_inputs_that_a_file_leaves_out_are_filled_in():
    b = Bodies(NONE)
    body = b.body()
    b.node("event/onStart").to(
        b.node("rigid_body/applyImpulse", nodeIndex=body, linearImpulse=(1.0, 0.0, 0.0))
    )
    root = b.json()
    del root["extensions"]["KHR_interactivity"]["graphs"][0]["declarations"][1]["inputValueSockets"]
    asset = formats.read(parse_document(json.dumps(root).encode()))
    assert [each.code for each in asset.diagnostics] == ["repair-physics-sockets"]
    assert place_of(run(fg.Player(asset), 60), body) == near((1, 0, 0))


def test_slow_motion_goes_on_and_a_sleepers_velocity_is_zero():
    b = Bodies()
    b.floor()
    slow = {"gravityFactor": 0, "linearVelocity": (0.03, 0, 0), "angularVelocity": (0.05, 0, 0)}
    drifting, resting = b.body((0, 5, 0), motion=slow), b.body((0, 0.6, 0))
    kept = b.variable("speed", (1.0, 1.0, 1.0))
    b.node("event/onTick").to(
        b.set(kept, b.pointer("get", motion(resting, "linearVelocity"), "float3"))
    )
    player = b.play(200)
    assert place_of(player, drifting) == near((0.1, 5, 0), 1e-3)
    assert player.variables["speed"] == NONE


def test_the_debugger_stops_when_physics_moves_a_watched_node():
    b = Bodies()
    pointer = f"/nodes/{b.body()}/translation"
    debugger = b.play(3, fg.Debugger)
    assert debugger.last_write(pointer).text == "Written in frame 3 by physics."
    debugger.break_on(fg.OnChange(pointer))
    debugger.tick()
    assert debugger.pause.reason.startswith("Physics has changed")


@pytest.mark.parametrize("own", [{}, {"mass": 1}])
@pytest.mark.parametrize("kind", ["box", "sphere", "cylinder", "hull", "mesh"])
def test_a_dynamic_body_can_shrink_to_nothing_and_grow_again(kind, own):
    b = Bodies()
    b.floor()
    meshes = {"mesh": b.cube_mesh(), "convexHull": kind == "hull"}
    collider = b.collider(meshes if kind in ("hull", "mesh") else b.shape(kind))
    body = b.place((0, 0.5, 0), physics={"motion": own, "collider": collider})
    player, sizes = b.play(), [0.7**step for step in range(45)]
    for size in [*sizes, 0, *sizes[::-1]]:
        player.set(f"/nodes/{body}/scale", (size, size, size / 2))
        run(player, 1)
    assert dist(place_of(player, body), NONE) < 20


@pytest.mark.parametrize("size", [0.2, 2, 60])
def test_a_flat_hull_has_the_inertia_of_a_plate_and_no_thickness(size):
    b = Bodies()
    flat = b.accessor([(x * size, 0, z * size) for x in (-0.5, 0.5) for z in (-0.5, 0.5)])
    mesh = b.add("meshes", {"primitives": [{"attributes": {"POSITION": flat}}]})
    plate = b.body(collider=b.collider({"mesh": mesh, "convexHull": True}))
    b.static((0, -1, 0), b.collider({"mesh": mesh, "convexHull": True}), scale=(1.5, 1, 1.5))
    player = b.play(60)
    assert place_of(player, plate)[1] == near(-1, 0.012)
    inertia = sorted(player.get(motion(plate, "inertiaDiagonal")))
    assert inertia == approx([size**2 / 12, size**2 / 12, size**2 / 6], rel=0.01)
