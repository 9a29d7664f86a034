"""Each difference that the manual lists for Babylon.js is there, and its advice helps."""

import json
import shutil

import babylon
import pytest
from flowgraph_core import Builder
from flowgraph_core.formats.gltf.exporting.babylon_faults import avoid_babylon_faults
from support.behaviours import SmallScene, TreeWriter
from support.graphs import play
from support.scenes import quad

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
PLACE, FRAMES = "/nodes/0/translation", 30
IDENTITY = tuple(float(row == column) for row in range(4) for column in range(4))


@pytest.fixture
def in_babylon(tmp_path):
    """Return a function that gives some values after FRAMES frames, for each of some files."""

    def run(roots, *keys):
        paths = [tmp_path / f"{index}.gltf" for index in range(len(roots))]
        for path, root in zip(paths, roots, strict=True):
            avoid_babylon_faults(root)
            path.write_text(json.dumps(root))
        results = babylon.play(paths, FRAMES, probes={FRAMES: keys})
        return [[value[0] for value in each["values"][str(FRAMES)]] for each in results]

    return run


def file_of(build):
    """Return a file in which node 0 has an Action and a behaviour, and node 1 is its parent."""
    scene, t = SmallScene(), TreeWriter()
    owner, parent = scene.object("Owner"), scene.object("Parent", children=[0])
    scene.action(owner)
    build(t, owner, parent)
    return scene.file(scene.compile(t.use()._replace(owner=owner)))


def test_a_looping_action_overwrites_a_node_that_changes_the_same_property(in_babylon):
    def moving(is_parent):
        def build(t, owner, parent):
            loop = t.add("playAction", {"loop": True}, after=t.add("onStart"))
            target = parent if is_parent else owner
            t.add("moveTo", {"easing": "LINEAR"}, after=loop, object=target, location=(-8, 0, 0))

        return file_of(build)

    same, apart = roots = [moving(False), moving(True)]
    found = in_babylon(roots, PLACE, "/nodes/1/translation")
    assert play(same, FRAMES).get(PLACE)[0] == pytest.approx(-4)
    assert play(apart, FRAMES).get("/nodes/1/translation")[0] == pytest.approx(-4)
    assert found == [pytest.approx(each, abs=0.15) for each in ([0.5, 0], [0.5, -4])]


def test_the_list_of_delays_keeps_a_place_for_each_that_has_ended(in_babylon):
    def waiting(kind):
        return file_of(lambda t, *_: t.add(kind, after=t.add("everyFrame"), duration=0.05))

    assert in_babylon([waiting("wait"), waiting("cooldown")], "delays") == [[FRAMES + 1], [0]]


def test_the_judge_gives_up_at_too_many_delays(tmp_path):
    root = file_of(lambda t, *_: t.add("wait", after=t.add("everyFrame")))
    (path := tmp_path / "waits.gltf").write_text(json.dumps(root))
    results = [babylon.play([path], FRAMES, most_delays=most)[0] for most in (FRAMES, FRAMES + 1)]
    assert [each.get("too_many_delays") for each in results] == [True, None]


def test_an_interpolation_that_starts_in_every_frame_does_not_move(in_babylon):
    b = Builder(nodes=[{}])
    linear = {"p1": (0.25, 0.25), "p2": (0.75, 0.75)}
    move = b.pointer("interpolate", PLACE, "float3", value=(1.0, 0, 0), duration=1.0, **linear)
    b.node("event/onTick").to(move)
    advised = file_of(lambda t, *_: t.add("moveTo", after=t.add("everyFrame"), location=(1, 0, 0)))
    ours = [play(each, FRAMES).get(PLACE)[0] for each in (b, advised)]
    assert ours == pytest.approx([0.39, 0.39], abs=0.01)
    assert in_babylon([b.json(), advised], PLACE) == [[0], [pytest.approx(ours[1], abs=1e-3)]]


def test_an_invisible_mesh_is_not_hit_and_a_transparent_one_is(in_babylon):
    b = Builder()
    clear = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}}
    b.root["nodes"] = [
        {"mesh": quad(b), "extensions": {"KHR_node_visibility": {"visible": False}}},
        {"mesh": quad(b, clear), "translation": [5, 0, 0]},
    ]
    b.node("event/onStart")
    assert in_babylon([b.json()], "hit:0.1,0.2", "hit:5.1,0.2") == [[-1, 1]]


def test_a_skinned_mesh_is_hit_in_its_first_pose_and_a_child_of_a_bone_where_it_is(in_babylon):
    b = Builder()
    joints, weights = b.accessor([(0,) * 4] * 4, "B"), b.accessor([(1.0, 0.0, 0.0, 0.0)] * 4)
    b.add("skins", {"joints": [0], "inverseBindMatrices": b.accessor([IDENTITY])})
    b.root["nodes"] = [
        {"children": [2]},
        {"mesh": quad(b, JOINTS_0=joints, WEIGHTS_0=weights), "skin": 0},
        {"mesh": quad(b), "translation": [0, 5, 0]},
    ]
    b.node("event/onStart").to(b.assign(PLACE, (5.0, 0.0, 0.0)))
    keys = "vertices:1", "hit:0.1,0.2", "hit:5.1,0.2", "hit:5.1,5.2"
    assert in_babylon([b.json()], *keys) == [[4, 1, -1, 2]]
