"""Pages in Chromium, with real input. A page takes seconds to open, so each test asks much."""

import json
import math

import browser
import pytest
from flowgraph_core import Typed
from flowgraph_core.formats.gltf import open_document
from flowgraph_core.page import write_page
from make_example import EXAMPLE
from PIL import Image
from support import compressed, corpus, draco, scenes
from support.pages import needs_browser

pytestmark = needs_browser
CAMERA = "/extensions/KHR_interactivity/activeCamera"


@pytest.fixture(scope="module")
def chromium():
    with browser.launch() as running:
        yield running


@pytest.fixture
def open_page(chromium, tmp_path):
    """Open the page of a file or a Builder. Unless it fails, it must end without any error."""
    playing = []

    def open_(source, title=None, camera=None, **conditions):
        path = source.save(tmp_path / "asset.glb") if hasattr(source, "save") else source
        write_page(path, tmp_path / "page.html", title, camera)
        page = chromium.open(tmp_path / "page.html", **conditions)
        playing[:] = [] if page.message else [page]
        return page

    yield open_
    assert [error for page in playing for error in page.errors] == []


def place(page, node):
    return page.read(f"/nodes/{node}/globalMatrix")[0][12:15]


def colour(page, folder, at=(0.5, 0.5)):
    page.screenshot(folder / "screen.png")
    image = Image.open(folder / "screen.png").convert("RGB")
    return image.getpixel((int(at[0] * image.width), int(at[1] * image.height)))


def flag(name, value):
    return {f"KHR_node_{name.removesuffix('le')}ility": {name: value}}


def counting(b, *nodes):
    """Have variable 2N count the clicks on the Nth node, and 2N + 1 say if it is hovered."""
    for node in nodes:
        clicks, hovered = b.variable(f"clicks {node}", 0), b.variable(f"hovered {node}", False)
        count = b.set(clicks, b.math("add", b.get(clicks), 1))
        b.node("event/onSelect", {"nodeIndex": node}).to(count)
        for kind in ("In", "Out"):
            b.node(f"event/onHover{kind}", {"nodeIndex": node}).to(b.set(hovered, kind == "In"))
    return b


@corpus.needs_corpus
def test_the_calculator_of_the_older_dialect_gives_its_trace_when_it_is_clicked(open_page):
    page = open_page(corpus.MODELS / "Calculator.glb")
    trace = corpus.read(corpus.CORPUS / "traces" / "Calculator.json")
    clicks = {round(time * 60): node for time, _, node in trace["inputs"]}
    checkpoints, now = {each["frame"]: each["stable"] for each in trace["checkpoints"]}, 0
    for frame in sorted({*clicks, *checkpoints}):
        page.step(frame - now)
        now, expected = frame, checkpoints.get(frame, {})
        assert page.read(*expected) == [pytest.approx(e, abs=1e-4) for e in expected.values()]
        if frame in clicks:
            page.click(place(page, clicks[frame]))
            assert page.cursor == "pointer"


def test_the_example_is_solved_by_touch_on_a_phone(open_page):
    page, root = open_page(EXAMPLE, size=(390, 780), touch=True), open_document(EXAMPLE).json
    names = [each["name"] for each in root["nodes"]]
    variables = root["extensions"]["KHR_interactivity"]["graphs"][0]["variables"]
    moves = f"var:{[each['name'] for each in variables].index('moves')}"
    for name in ("Tile A1", "Tile B2", "Tile C2"):
        x, y, z = place(page, names.index(name))
        page.tap((x, y + 0.1, z))
        page.step(30)
    distance = page.evaluate("flowgraph.view.distance")
    page.pinch(100, 200)
    assert page.evaluate("flowgraph.view.distance") == pytest.approx(distance / 2, rel=0.02)
    assert page.read(moves) == [[3]]


def test_rays_meet_what_the_specification_says(open_page):
    b = scenes.named("Open", "Walled", "Misted", "Invisible", "Twin")
    wall, flags = {"mesh": 0}, flag("selectable", False) | flag("hoverable", False)
    for index, node in enumerate(b.root["nodes"]):
        node["translation"] = [3 * index, 0, 0]
    b.root["nodes"][3]["extensions"] = flag("visible", False)
    b.root["nodes"][4] = wall | {"translation": [12, 0, 0]}
    twin = b.add("nodes", wall | {"translation": [12, 0, 0]})
    b.add("nodes", wall | {"translation": [3, 0, 0.1], "extensions": flag("visible", False)})
    mist = b.add("nodes", wall | {"translation": [6, 0, 0.1]})
    b.add("nodes", {"children": [mist], "extensions": flags})
    page = open_page(counting(b, 0, 1, 2, 3, twin))
    page.look((6, 0, 25), (6, 0, 0))
    for index, reacts in enumerate([True, False, True, True, True]):
        page.click((3 * index, 0, 0))
        assert page.read(f"var:{2 * index}", f"var:{2 * index + 1}") == [[reacts], [reacts]], index
        assert page.cursor == ("pointer" if reacts else "default")
    page.hover(None)
    assert page.read("var:9") == [[False]]
    page.look((6, 0, -25), (6, 0, 0))
    page.click((3, 0, 0))
    assert page.read("var:2") == [[1]]


def test_meshes_are_hit_as_posed_and_hover_follows_them(open_page):
    b = scenes.named("Moved")
    joints, weights = b.accessor([(0, 0, 0, 0)] * 4, "B"), b.accessor([(1.0, 0.0, 0.0, 0.0)] * 4)
    bone = b.add("nodes", {"translation": [-3, 0, 0]})
    skinned = {"mesh": scenes.quad(b, JOINTS_0=joints, WEIGHTS_0=weights)}
    skinned = b.add("nodes", skinned | {"skin": b.add("skins", {"joints": [bone]})})
    morphed = {"mesh": scenes.quad(b, morphs=[(0.0, 4.0, 0.0)]), "translation": [3, 0, 0]}
    morphed = b.add("nodes", morphed)
    poses = {
        "/nodes/0/translation": (0.0, 4.0, 0.0),
        f"/nodes/{bone}/translation": (-3.0, 4.0, 0.0),
        f"/nodes/{morphed}/weights/0": 1.0,
    }
    pose = b.sequence(*(b.assign(*each) for each in poses.items()))
    b.node("event/onStart").to(b.node("flow/setDelay", duration=0.5).to(done=pose))
    page = open_page(counting(b, 0, skinned, morphed))
    page.look((0, 2, 25), (0, 2, 0))
    for x in (-3, 3, 0):
        page.click((x, 0, 0))
    assert page.read("var:0", "var:1", "var:2", "var:4") == [[1], [True], [1], [1]]
    page.step(40)
    assert (page.read("var:1"), page.cursor) == ([[False]], "default")
    for height, clicks in ((0, 1), (4, 2)):
        for x in (-3, 3, 0):
            page.click((x, height, 0))
        assert page.read("var:0", "var:2", "var:4") == [[clicks]] * 3


def test_the_view_starts_at_the_camera_and_the_graph_sees_it_orbit(open_page):
    b = counting(scenes.named("Square"), 0)
    select = b.node("event/onSelect", {"nodeIndex": 0})
    select.to(b.set(b.variable("point", Typed("float3")), select["selectionPoint"]))
    scenes.watch(b, f"{CAMERA}/position", "float3")
    b.add("cameras", {"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}})
    b.add("nodes", {"camera": 0, "translation": [0, 0, 99]})
    turn = [0, math.sin(0.3), 0, math.cos(0.3)]
    eye = [8 * math.sin(0.6), 0, 8 * math.cos(0.6)]
    b.add("nodes", {"name": "Main", "camera": 0, "translation": eye, "rotation": turn})
    page = open_page(b, camera="Main")
    seen = page.read("var:3", f"{CAMERA}/rotation", f"{CAMERA}/perspective/yfov")
    assert seen == [pytest.approx(each, abs=1e-5) for each in (eye, turn, [0.5])]

    page.drag((0.5, 0.25, 0), (2, 1))
    assert page.read("var:0", "var:2") == [[1], pytest.approx([0.5, 0.25, 0], abs=0.02)]
    page.drag((0, 0, 0), (40, 0), (0, 0))
    page.drag((0, 0, 0), (30, 0), (60, 30))
    page.step()
    clicks, (x, y, z) = page.read("var:0", "var:3")
    assert clicks == [1] and x < eye[0] - 1 and y > 1 and math.hypot(x, y, z) == pytest.approx(8)
    page.scroll(-100)
    page.resize(400, 800)
    page.step()
    position, aspect = page.read("var:3", f"{CAMERA}/perspective/aspectRatio")
    assert math.hypot(*position) < 7.5 and aspect == [0.5]
    page.click((-0.5, 0.5, 0))
    assert page.read("var:2") == [pytest.approx([-0.5, 0.5, 0], abs=0.02)]
    page.evaluate("document.getElementById('reset').click()")
    page.step()
    assert page.read("var:3") == [pytest.approx(eye, abs=1e-5)]


def test_a_file_without_a_graph_is_shown_still_and_not_burnt_out(open_page, tmp_path):
    b = scenes.named()
    paint = {"metallicFactor": 0, "baseColorTexture": {"index": 0}}
    b.add("nodes", {"mesh": scenes.quad(b, {"pbrMetallicRoughness": paint})})
    b.animation("/nodes/0/translation", [0.0, 1.0], [(0.0, 0.0, 0.0), (9.0, 0.0, 0.0)])
    lamp = {"KHR_lights_punctual": {"light": 0}}
    b.add("nodes", {"translation": [3, 3, 4], "extensions": lamp})
    root = b.json() | {"images": [{"uri": "red.png"}], "textures": [{"source": 0}]}
    root["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 54e3}]}}
    root["extensionsUsed"] = [*root.get("extensionsUsed", ()), "KHR_lights_punctual"]
    Image.new("RGB", (4, 4), (160, 60, 60)).save(tmp_path / "red.png")
    (tmp_path / "plain.gltf").write_text(json.dumps(root))
    page = open_page(tmp_path / "plain.gltf")
    page.step(30)
    red, green, blue = colour(page, tmp_path)
    assert 130 < red < 220 and max(green, blue) < 110


def test_draco_is_decoded(open_page, tmp_path):
    root = counting(scenes.named("Square"), 0).json()
    del root["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"]
    draco.compress(root)
    (tmp_path / "draco.gltf").write_text(json.dumps(root))
    page = open_page(tmp_path / "draco.gltf")
    page.click((0.9, 0.9, 0))
    assert page.read("var:0") == [[1]]


def test_meshopt_is_decoded_and_the_graph_starts_the_animation(open_page, tmp_path):
    source = compressed.write("gltfpack_fallback.gltf", tmp_path)
    names = [each.get("name") for each in open_document(source).json["nodes"]]
    page = open_page(source)
    page.step(31)
    assert place(page, names.index("Bone 0"))[0] == pytest.approx(math.sin(1), abs=0.03)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("offline", "needs an internet connection"),
        ("altered engine", "not the one that this page was made for"),
        ("altered loader", "not the one that this page was made for"),
        ("no WebGL", "WebGL 2 is off or missing"),
    ],
)
def test_a_failure_is_said_in_words(fault, words, open_page):
    page = open_page(EXAMPLE, fault=fault)
    assert words in page.message and not page.evaluate("window.isAltered")


def test_a_file_that_the_engine_refuses_is_said_as_text(open_page):
    name, b = "</script><img src=x>", scenes.named("Square")
    b.root["accessors"][0]["type"] = name
    page = open_page(b, title=name)
    assert "could not load this model" in page.message and name in page.message
    assert page.evaluate("[document.title, document.images.length]") == [name, 0]


def test_a_page_that_is_cut_short_says_so_and_can_reach_nothing_else(chromium, tmp_path):
    write_page(EXAMPLE, path := tmp_path / "page.html")
    path.write_bytes(path.read_bytes()[:-100])
    page = chromium.open(path)
    assert "cut short" in page.message
    other = f"https://cdn.jsdelivr.net/npm/babylonjs@{browser.VERSION}/package.json"
    assert page.evaluate(f"fetch({other!r}).then(() => 'reached', () => 'blocked')") == "blocked"
