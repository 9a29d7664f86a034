"""How long behaviours take to compile and to start."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import flowgraph_core as fg
from flowgraph_core.authoring.compiler import check_tree, compile_behaviours
from flowgraph_core.authoring.model import (
    GROUP_INPUT,
    OBJECT,
    Socket,
    Target,
    Tree,
    TreeLink,
    TreeNode,
    Use,
)
from flowgraph_core.authoring.scene_index import AnyScene
from flowgraph_core.formats.gltf.properties import FLAGS
from flowgraph_core.formats.gltf.reader import TRAITS
from flowgraph_core.scene.model import SceneModel

from .waits import seconds

OBJECTS = 1_000
NODES = """
    click onClick, toggle toggle, open moveTo, close moveTo, swing rotate, wait wait, count counter,
    hide showOrHide, send sendEvent, hover onHover, light setColour, dark resetColour,
    grow setScale, shrink setScale, frame everyFrame, branch branch, get getVariable,
    add math, set setVariable, speed math, sine math, xyz combineXYZ, bob moveBy, less compare,
    start onStart, once once, clickable setClickable, random random, seed setVariable
"""
LINKS = """
    click.out toggle.in, toggle.on open.in, toggle.off close.in, open.done swing.in,
    close.done wait.in, wait.done count.in, count.reached hide.in, hide.out send.in,
    hover.enter light.in, hover.leave dark.in, light.out grow.in, dark.out shrink.in,
    frame.out set.in, frame.time_step speed.a, input.speed speed.b, speed.value add.a,
    get.value add.b, add.value set.value, set.out branch.in, get.value less.a,
    less.value branch.condition, branch.true bob.in, get.value sine.a, sine.value xyz.z,
    xyz.vector bob.offset, start.out once.in, once.out clickable.in, clickable.out seed.in,
    random.value seed.value
"""


def door() -> Tree:
    """Return a behaviour of 30 nodes."""
    nodes = [TreeNode(name, f"artist/{kind}") for name, kind in map(str.split, NODES.split(","))]
    links = [TreeLink(*each.replace(".", " ").split()) for each in LINKS.split(",")]
    speed = Socket("speed", "Speed", "float", 1.0)
    return Tree(1, "Door", [*nodes, TreeNode("input", GROUP_INPUT)], links, [speed])


def _start(uses: Sequence[Use], scene: SceneModel) -> None:
    graph = compile_behaviours(uses, AnyScene()).graph
    fg.Player(fg.Asset(scene, [graph], 0, [], [TRAITS])).start()


def compiling(_folder: Path) -> Iterator[list[str]]:
    yield ["A behaviour of 30 nodes", "Graph nodes", "Compile, ms", "Compile and start, ms"]
    materials: list[object] = [{"pbrMetallicRoughness": {}}] * OBJECTS
    built = fg.Builder(nodes=[{}] * OBJECTS, materials=materials, extensionsUsed=[*FLAGS.values()])
    scene, tree = built.asset().scene, door()
    alike = [Use(tree, Target(OBJECT, index, f"Door {index}")) for index in range(OBJECTS)]
    varied = [use._replace(inputs={"speed": index / 10}) for index, use in enumerate(alike)]
    yield ["Finding its faults", "", f"{1000 * seconds(partial(check_tree, tree)):.1f}", ""]
    for title, uses in (
        ("On one object", alike[:1]),
        (f"On {OBJECTS:,} objects", alike),
        ("The same, each with its own input value", varied),
    ):
        count = len(compile_behaviours(uses, AnyScene()).graph.nodes)
        works = partial(compile_behaviours, uses, AnyScene()), partial(_start, uses, scene)
        yield [title, f"{count:,}", *(f"{1000 * seconds(work, 3):,.1f}" for work in works)]
