"""Drafts: random edits keep them right, and what they finish is valid and plays the same."""

import json
from dataclasses import replace
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder
from flowgraph_core.formats import gltf
from flowgraph_core.formats.gltf.editing import edits, members, starters
from flowgraph_core.formats.gltf.editing.choices import properties_of
from flowgraph_core.formats.gltf.editing.draft import DELETED, Draft
from flowgraph_core.formats.gltf.editing.files import draft_of, finished
from flowgraph_core.formats.gltf.upgrade import upgrade
from flowgraph_core.graph import Link
from flowgraph_core.ops import REGISTRY
from flowgraph_core.runtime.operation import ADAPTERS
from flowgraph_core.values import DEFAULTS
from flowgraph_core.view.names import Names
from flowgraph_core.view.outline import Outline
from flowgraph_core.view.page_layout import lay_out
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpus import KHRONOS_TESTS, MODELS, needs_corpus
from support.graphs import tick

ROOT = {"asset": {"version": "2.0"}, "nodes": [{}, {}]}
COMMON = ["event/onTick", "variable/set", "variable/get", "math/add", "math/select", "debug/log"]
COMMON += ["flow/sequence", "event/send", "event/receive", "math/combine3", "flow/for"]
OFFERED = [name for name, op in REGISTRY.items() if op.extension not in (ADAPTERS, "BABYLON")]
OFFERED.remove("math/random")


def with_graph(graph):
    root = {**ROOT, "extensions": {"KHR_interactivity": {"graphs": [graph]}}}
    return gltf.parse_document(json.dumps(root).encode())


def empty():
    document = with_graph({})
    asset = gltf.read(document)
    return draft_of(document.json, asset, 0), asset


def edit_at_random(random, draft):
    nodes = draft.graph.nodes
    living = [index for index, node in enumerate(draft.nodes) if node]

    def socket(kind):
        found = [Link(i, name) for i in living for name in getattr(nodes[i].sockets, kind)]
        growing = [Link(i, random.choice("abc")) for i in living if nodes[i].op == "flow/sequence"]
        return random.choice(found + growing * (kind == "flow_outputs"))

    def member(kind):
        return random.choice(
            [i for i, each in enumerate(draft.header[f"{kind}s"]) if DELETED not in each]
        )

    def change_event_value(**changes):
        event = member("event")
        members.change_event_value(
            draft, event, random.choice([*draft.graph.events[event].values]), **changes
        )

    def retype(index):
        edits.retype(draft, index, random.choice(edits.variants(draft, index)))

    def choose_variable():
        index = random.choice(
            [i for i in living if nodes[i].op in ("variable/get", "variable/set")]
        )
        edits.configure(draft, index, **{next(iter(nodes[index].config)): [member("variable")]})

    type_, kind = random.choice([*DEFAULTS]), random.choice(["variable", "event"])
    choices = [
        (6, lambda: edits.add(draft, random.choice(random.choice([COMMON, COMMON, OFFERED])))),
        (4, lambda: edits.link_value(draft, socket("inputs"), socket("outputs"))),
        (6, lambda: edits.link_flow(draft, socket("flow_outputs"), socket("flow_inputs"))),
        (1, lambda: edits.link_value(draft, socket("inputs"), None)),
        (1, lambda: edits.delete(draft, [random.choice(living)])),
        (1, lambda: edits.duplicate(draft, draft.nodes[random.choice(living)])),
        (1, lambda: retype(random.choice(living))),
        (1, choose_variable),
        (1, lambda: members.add_variable(draft, type_)),
        (1, lambda: members.change_variable(draft, member("variable"), type=type_)),
        (1, lambda: members.add_event_value(draft, member("event"))),
        (1, lambda: change_event_value(**random.choice([{"type": type_}, {"name": "x"}]))),
        (1, lambda: members.remove(draft, kind, member(kind))),
    ]
    weights, actions = zip(*choices, strict=True)
    try:
        random.choices(actions, weights)[0]()
    except (IndexError, KeyError, ValueError) as why:
        is_nothing_to_do = "empty sequence" in str(why) or str(why) in ("'variables'", "'events'")
        assert is_nothing_to_do or "is used by" in str(why), why


def outcome(asset):
    player = tick(fg.Player(asset), 3)
    named = zip(player.graph.variables, player.variables, strict=True)
    return repr(([each for each in named if each[0].name], list(map(str, player.outbox.drain()))))


@settings(max_examples=150, deadline=None)
@given(st.integers(0, 2**32))
def test_random_edits(seed):
    random, (draft, asset) = Random(seed), empty()
    for _ in range(40):
        edit_at_random(random, draft)
    fresh = Draft(draft.graph.location, draft.scene)
    fresh.set_header(json.loads(json.dumps(draft.header)))
    fresh.put(dict(enumerate(json.loads(json.dumps(draft.nodes)))))
    assert bool(fresh.diagnostics) == bool(draft.diagnostics)
    names = Names(draft.graph, draft.scene)
    outline = Outline(draft.graph, draft.scene, names)
    pages = (part for handler in outline.handlers for part in outline.parts(handler))
    shown = {node for part in pages for node in lay_out(draft.graph, names, part).boxes}
    assert shown == {index for index, node in enumerate(draft.nodes) if node}
    while faulty := [i for i in range(len(draft.nodes)) if draft.fault(i) or fresh.fault(i)]:
        edits.delete(draft, faulty[:1])
        edits.delete(fresh, faulty[:1])
    assert repr(fresh.graph.nodes) == repr(draft.graph.nodes)
    written = gltf.read(with_graph(finished(draft)), strict=True)
    assert written.errors == []
    assert outcome(written) == outcome(replace(asset, graphs=[draft.playable()]))


def test_an_edit_resolves_only_what_it_reaches(monkeypatch):
    draft, _ = empty()
    for _ in range(200):
        starters.toggle_on_click(draft, 0, 1)
    resolved, resolve = [], Draft._resolve_one
    monkeypatch.setattr(Draft, "_resolve_one", lambda *a: resolved.append(a[1]) or resolve(*a))
    edits.link_value(draft, Link(2, "a"), None)
    assert resolved == [2]


def test_properties_suit_the_operation():
    scene = gltf.read(gltf.parse_document(json.dumps(Builder(nodes=[{}]).json()).encode())).scene
    titles = {
        op: [each.title for each in properties_of(scene, "/nodes/0", f"pointer/{op}")]
        for op in ("get", "interpolate")
    }
    assert titles["interpolate"] == ["Translation", "Rotation", "Scale"]
    assert titles["get"][3:] == ["Visible", "Selectable", "Hoverable", "Matrix", "Global Matrix"]


@needs_corpus
def test_an_untouched_draft_finishes_as_upgrade_does(tmp_path):
    for path in [*MODELS.glob("*.glb"), *KHRONOS_TESTS]:
        document = gltf.open_document(path)
        draft = draft_of(document.json, gltf.read(document), 0)
        ours = finished(draft)
        upgrade(path, tmp_path / "a.glb")
        upgraded = gltf.open_document(tmp_path / "a.glb")
        theirs = gltf.read(upgraded, strict=True).graph()
        upgraded.json["extensions"]["KHR_interactivity"]["graphs"][0] = ours
        assert repr(gltf.read(upgraded, strict=True).graph().nodes) == repr(theirs.nodes), path


def test_a_reference_that_is_no_pointer_is_refused():
    draft, _ = empty()
    stop, variable = edits.add(draft, "animation/stop"), members.add_variable(draft, "ref")
    with pytest.raises(ValueError, match="starts with a slash"):
        edits.set_constant(draft, Link(stop, "animation"), "2")
    with pytest.raises(ValueError, match="tilde"):
        members.change_variable(draft, variable, value="/a~b")
