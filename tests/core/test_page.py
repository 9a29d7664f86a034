"""`flowgraph page`, without a browser: what the page holds, and what is refused."""

import json
import random
import re

import pin_engine
import pytest
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf import open_document
from flowgraph_core.formats.gltf.document import embedded
from flowgraph_core.page.markup import PIECE_BYTES
from make_example import EXAMPLE
from support.bodies import Bodies
from support.compressed import needs_node
from support.corpus import MODELS, needs_corpus
from support.graphs import load, on_start
from support.pages import ParsedPage
from support.scenes import named


@pytest.fixture
def out(tmp_path):
    return tmp_path / "made" / "page.html"


@pytest.fixture
def page(capsys, out):
    """Run the command, and return its status and its standard error."""

    def run(source, *options, target=out):
        return main(["page", str(source), "-o", str(target), *options]), capsys.readouterr().err

    return run


@pytest.fixture
def gltf(tmp_path):
    """Write a square as a .gltf in a folder of its own, with some more top-level properties."""

    def write(root=None, **more):
        path = tmp_path / "asset" / "square.gltf"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps((root or named("Square").json()) | more))
        return path

    return write


def root_in(path):
    return json.loads(ParsedPage(path).find("id", "gltf")["text"])


def test_a_page_holds_the_asset_and_is_the_same_each_time(page, out):
    assert page(EXAMPLE) == (0, "")
    first, document = out.read_bytes(), open_document(EXAMPLE)
    document.json["buffers"][0]["uri"] = "file-0"
    assert root_in(out) == document.json
    assert ParsedPage(out).file("file-0") == document.binary.read(0, document.binary.length)
    assert page(EXAMPLE) == (0, "") and out.read_bytes() == first


@needs_corpus
def test_an_older_file_is_upgraded_as_the_command_would(page, out, tmp_path):
    source = MODELS / "Calculator.glb"
    assert page(source)[0] == main(["upgrade", str(source), "-o", str(tmp_path / "new.glb")]) == 0
    upgraded = open_document(tmp_path / "new.glb").json["extensions"]
    assert root_in(out)["extensions"] == upgraded != open_document(source).json["extensions"]
    assert not load(root_in(out), strict=True).errors


def test_outside_buffers_and_images_are_embedded_once_each(page, out, gltf):
    root, picture = named("Square").json(), random.Random(0).randbytes(PIECE_BYTES + 1)
    data, root["buffers"][0]["uri"] = embedded(root["buffers"][0]["uri"]), "my%20data.bin"
    source = gltf(root, images=[{"uri": "wood.png"}, {"uri": "./wood.png"}])
    source.with_name("my data.bin").write_bytes(data)
    source.with_name("wood.png").write_bytes(picture)
    assert page(source) == (0, "")
    held, parsed = root_in(out), ParsedPage(out)
    files = [parsed.file(each["uri"]) for each in (*held["buffers"], *held["images"])]
    assert files == [data, picture, picture] and held["images"][0] == held["images"][1]


@pytest.mark.parametrize(
    "uri", ["../secret.png", "link.png", "https://example.invalid/a.png", "missing.png"]
)
def test_an_image_that_is_not_in_the_assets_folder_is_refused(uri, page, out, gltf, tmp_path):
    source = gltf(images=[{"uri": uri}])
    (tmp_path / "secret.png").write_text("secret")
    source.with_name("link.png").symlink_to(tmp_path / "secret.png")
    status, said = page(source)
    assert status == 1 and "cannot be put into the page" in said and not out.exists()


def test_names_stay_text(page, out, gltf):
    name = '</script></title><img src=x onerror="alert(1)"><!--<script>$script\u2028'
    assert page(gltf())[0] == 0
    plain = [each["tag"] for each in ParsedPage(out).elements]
    source = gltf(named(name).json(), images=[{"uri": f"data:,{name}"}])
    assert page(source, "--title", name)[0] == 0
    parsed = ParsedPage(out)
    assert [each["tag"] for each in parsed.elements] == plain
    assert parsed.find("tag", "header")["text"].startswith(name)
    assert root_in(out)["nodes"][0]["name"] == name


def test_the_policy_names_only_pinned_files(page, out):
    page(EXAMPLE)
    policy = ParsedPage(out).find("http-equiv", "Content-Security-Policy")["content"]
    cdn, version = "https://cdn.jsdelivr.net/npm", pin_engine.VERSION
    assert policy.startswith("default-src 'none';") and "'unsafe-" not in policy
    assert set(re.findall(r"https?:[^ ;]*", policy)) == {
        f"{cdn}/babylonjs@{version}/babylon.js",
        f"{cdn}/@babylonjs/loaders@{version}/glTF/",
    }


@needs_node
def test_the_hashes_are_those_of_the_npm_packages():
    assert pin_engine.PINS.read_text() == pin_engine.pins()


def test_an_asset_with_errors_is_refused_with_its_diagnostics(page, out, gltf):
    b = named("Square")
    on_start(b, b.node("flow/branch"))
    status, said = page(gltf(b.json()))
    assert status == 1 and "missing-input" in said and not out.exists()


@pytest.mark.parametrize(
    ("name", "words"), [("walker.babylon.json", "Babylon.js"), ("walker.flowlab.json", "Flowlab")]
)
def test_other_formats_are_refused_by_name(name, words, page):
    status, said = page(EXAMPLE.with_name(name))
    assert status == 1 and f"has a {words} graph, which a page cannot play" in said


def test_a_graph_without_a_scene_is_refused(page, tmp_path):
    graph = open_document(EXAMPLE).json["extensions"]["KHR_interactivity"]["graphs"][0]
    (tmp_path / "graph.json").write_text(json.dumps(graph))
    status, said = page(tmp_path / "graph.json")
    assert status == 1 and "without a scene" in said


@pytest.mark.parametrize(
    ("extension", "words"),
    [("KHR_texture_basisu", "KTX2"), ("KHR_meshopt_compression", "KHR_meshopt_compression")],
)
def test_a_required_extension_that_cannot_be_decoded_is_refused(extension, words, page, gltf):
    assert page(gltf(extensionsUsed=[extension])) == (0, "")
    status, said = page(gltf(extensionsUsed=[extension], extensionsRequired=[extension]))
    assert status == 1 and words in said


def test_no_part_of_the_input_is_replaced(page, gltf):
    source = gltf(images=[{"uri": "wood.png"}])
    (picture := source.with_name("wood.png")).write_text("wood")
    before = source.read_bytes()
    assert (page(source, target=source)[0], page(source, target=picture)[0]) == (2, 1)
    assert (source.read_bytes(), picture.read_text()) == (before, "wood")


def test_bodies_that_will_not_move_are_said(page, tmp_path):
    (b := Bodies()).body((0, 1, 0), b.collider(b.shape(size=(1, 1, 1))))
    status, said = page(b.save(tmp_path / "box.glb"))
    assert status == 0 and "does not move rigid bodies" in said


def test_wrong_usage_and_paths_are_said(page, tmp_path):
    assert main(["page", str(EXAMPLE)]) == 2
    for (status, said), words in (
        (page(tmp_path / "none.glb"), "cannot be read"),
        (page(EXAMPLE, target=tmp_path), "cannot be written"),
        (page(EXAMPLE, "--camera", "None such"), "no camera node named"),
    ):
        assert status == 1 and words in said
