"""In Chromium, real clicks and hovers on the page show what Play showed."""

import os
import pickle
from types import SimpleNamespace

import browser
import numpy as np
import pytest
from blenders import PROJECT
from flowgraph_core import cli
from support.fidelity.files import TO_BLENDER, PlayedFile
from support.fidelity.patches import Patch, difference
from test import BLENDER_SITE

KINDS = """PLAY SWING TOGGLE MOVE_TO SET_COLOUR SWITCH_MATERIAL SWITCH_VARIANT SHOW_ONE EXPLODE
COLOUR GLOW GROW PLAY_ON_START LOOP HIDE NEAR_SHOW NEAR_PLAY SPIN FACE_CAMERA"""


@pytest.fixture(scope="module")
def chromium():
    if not browser.IS_AVAILABLE:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium and Node.js")
    with browser.launch() as launched:
        yield launched


@pytest.fixture(scope="module")
def folder(blender, tmp_path_factory):
    made, script = tmp_path_factory.mktemp("library"), PROJECT / "tests/support/record_library.py"
    options = ["--background", "--python-exit-code", "1", "--python", str(script)]
    blender.run(*options, "--", str(BLENDER_SITE), str(made))
    return made


def in_gltf(point):
    return (point @ TO_BLENDER).tolist()


def picture_of(page, file):
    """Return what the engine draws. Each of these meshes has one primitive."""

    def get(pointer):

        if not pointer.endswith("Factor"):  # The file tells the rest.
            raise LookupError(pointer)
        return page.read(pointer)[0]

    file.player, patches = SimpleNamespace(get=get), []
    for index in (each for each in file.shown if "mesh" in file.nodes[each]):
        (primitive,) = file.root["meshes"][file.nodes[index]["mesh"]]["primitives"]
        (is_shown,), points = page.read(f"shown:{index}", f"vertices:{index}")
        if is_shown:
            triangles = file.array(primitive["indices"]).astype(int).reshape(-1, 3)
            points = np.reshape(points, (-1, 3)) @ TO_BLENDER.T
            patches.append(
                Patch(file.nodes[index]["name"], points, triangles, file.look(primitive))
            )
    return patches


def test_every_behaviour_of_the_library_is_here(folder):
    found = {each.stem for each in folder.glob("*.glb")}
    assert found == {
        *KINDS.split(),
        "PUSH",
        "chair",
    }  # A page has no physics, so Push is not played.


@pytest.mark.parametrize("name", [*KINDS.split(), "chair"])
def test_the_page_shows_what_play_did(name, folder, chromium, screenshots):
    glb = folder / f"{name}.glb"
    assert cli.main(["page", str(glb), "-o", str(glb.with_suffix(".html"))]) == 0
    page = chromium.open(glb.with_suffix(".html"), (800, 560) if name == "chair" else (400, 280))
    start, steps, recorded = pickle.loads(glb.with_suffix(".pickle").read_bytes())
    if name != "chair":
        page.look(in_gltf(start))
    for turn, (kind, point, played) in enumerate(recorded):
        act = {"camera": page.look, "click": page.click, "hover": page.hover}.get(kind)
        act(in_gltf(point)) if act else page.hover(None)
        page.step(steps)
        shown = picture_of(page, PlayedFile(glb, plays=False))
        differences = [difference(each, shown) for each in played]
        assert not all(differences), f"after {kind} {turn + 1}: {differences[-1]}"
        if turn == (5 if name == "chair" else 0):
            page.screenshot(screenshots / f"Page {name}.png")
    assert page.errors == []
