"""The operations and pointers, against the text of the specifications."""

import re

from flowgraph_core import Builder
from flowgraph_core.formats.gltf.reader import TRAITS
from flowgraph_core.graph import Graph, Schedule
from flowgraph_core.ops import REGISTRY
from flowgraph_core.runtime.operation import SocketContext
from flowgraph_core.values import MATRICES, VECTORS
from support.corpus import SPEC, needs_corpus
from support.graphs import load

FAMILIES = {"floatN": VECTORS, "floatNxN": MATRICES}


def tables():
    """For each operation's table: its name, and the `code` in each of its sections."""
    text = (SPEC / "KHR_interactivity.adoc").read_text(encoding="utf-8")
    for name, body in re.findall(r"\| Operation *\| *`(.*?)`(.*?)\|===", text, re.DOTALL):
        parts = re.split(r"\| *((?:In|Out)put (?:value|flow) sockets|Configuration)", body)
        cells = (
            re.findall(r"(?:^d?\||^ +(?=`float)|^ *\|) *`([^`]+)`", part, re.M)
            for part in parts[2::2]
        )
        yield name, dict(zip(parts[1::2], cells, strict=True))


@needs_corpus
def test_the_registry_holds_exactly_the_operations_of_the_specification():
    specified = {name for name, _ in tables()}
    assert len(specified) == 135
    assert {name for name, op in REGISTRY.items() if op.extension is None} == specified


@needs_corpus
def test_every_overload_in_the_specification_has_its_sockets():
    checked = 0
    for name, sections in tables():
        op = REGISTRY[name]
        inputs, outputs = (
            [cell.split() for cell in sections.get(f"{side}put value sockets", ())]
            for side in ("In", "Out")
        )
        assert set(op.settings) == {cell.split()[1] for cell in sections.get("Configuration", ())}
        if any(len(s) != 2 or s[0].startswith("T") or "<" in "".join(s) for s in inputs + outputs):
            continue
        families = {type_ for type_, _ in inputs if type_ in FAMILIES}
        for family, member in [(f, m) for f in families for m in FAMILIES[f]] or [(None, None)]:
            takes, gives = (
                {
                    id_: member if t == family else t
                    for t, id_ in side
                    if t == family or t not in FAMILIES
                }
                for side in (inputs, outputs)
            )
            defaults = {key: setting.default for key, setting in op.settings.items()}
            sockets = op.sockets_at(
                SocketContext(Graph(TRAITS, Schedule((), ()), ""), defaults, takes, ())
            )
            assert (sockets.inputs, sockets.outputs) == (takes, gives), name
            for side, found in (("In", sockets.flow_inputs), ("Out", sockets.flow_outputs)):
                named = {
                    id_ for id_ in sections.get(f"{side}put flow sockets", ()) if "<" not in id_
                }
                assert set(found) == named, name
            checked += 1
    assert checked == 348


def test_every_operation_has_a_one_line_description():
    assert [op.name for op in REGISTRY.values() if not re.fullmatch(r".+\.", op.description)] == []


def full_scene(pointers):
    """A scene in which every object that these pointers lead through exists."""
    b = Builder(scene=0, scenes=[{"nodes": [0]}], skins=[{"joints": [1], "skeleton": 1}])
    lens = dict.fromkeys(("xmag", "ymag", "znear", "zfar", "yfov", "aspectRatio"), 1)
    lights = {"lights": [{"spot": {}}]}
    names = ("KHR_lights_punctual", "EXT_lights_ies", "EXT_lights_image_based")
    on_node = {"KHR_lights_punctual": {"light": 0}, "EXT_lights_ies": {}}
    b.root |= {
        "nodes": [{"children": [1], "mesh": 0, "skin": 0, "camera": 0, "extensions": on_node}, {}],
        "meshes": [{"primitives": [{"material": 0, "targets": [{}]}]}],
        "cameras": [{"perspective": lens, "orthographic": lens}],
        "materials": [{}],
        "extensions": dict.fromkeys(names, lights),
    }
    for pointer in (each for each in pointers if each.startswith("/materials/")):
        owner = b.root["materials"][0]
        for key in pointer.split("/")[3:-1]:
            owner = owner.setdefault(key, {})
    b.animation("/nodes/1/scale", [0.0], [(1.0, 1.0, 1.0)])
    return b


@needs_corpus
def test_every_pointer_of_the_object_model_resolves_with_its_type():
    text = "".join(
        (SPEC / f"{name}.adoc").read_text("utf-8") for name in ("ObjectModel", "KHR_interactivity")
    )
    rows = re.findall(r"^\| *`(/[^`<]+)` *\| *`(\w+)` *(\|?)", text, re.MULTILINE)
    scene = load(full_scene([pointer for pointer, _, _ in rows])).scene
    assert len(rows) > 150
    for template, type_, has_comment in rows:
        pointer = re.sub(r"\{}|\[]", "0", template).replace("/0/parent", "/1/parent")
        found = scene.find(pointer.replace("events/0", "events/#1"), type_)
        assert found, template
        is_mutable = not has_comment and "KHR_interactivity" not in pointer
        assert getattr(found, "mutable", False) == is_mutable, template
