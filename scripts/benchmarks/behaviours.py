"""How long behaviours take to compile and to start."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import flowgraph_core as fg
from flowgraph_core.authoring import model
from flowgraph_core.authoring.compiler import check_tree, compile_behaviours
from flowgraph_core.authoring.model import (
    OBJECT,
    Target,
    Use,
)
from flowgraph_core.authoring.scene_index import AnyScene
from flowgraph_core.formats.gltf.properties import FLAGS
from flowgraph_core.formats.gltf.reader import TRAITS
from flowgraph_core.scene.model import SceneModel

from .door import door
from .waits import seconds

OBJECTS = 1_000


def _start(uses: Sequence[Use], scene: SceneModel) -> None:
    graph = compile_behaviours(uses, AnyScene()).graph
    fg.Player(fg.Asset(scene, [graph], 0, [], [TRAITS])).start()


def compiling(_folder: Path) -> Iterator[list[str]]:
    yield ["A behaviour of 30 nodes", "Graph nodes", "Compile, ms", "Compile and start, ms"]
    materials: list[object] = [{"pbrMetallicRoughness": {}}] * OBJECTS
    built = fg.Builder(nodes=[{}] * OBJECTS, materials=materials, extensionsUsed=[*FLAGS.values()])
    scene, tree = built.asset().scene, door(model)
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
