"""The search over a graph's runs, and the proofs that it must never contradict."""

import json
import os
import subprocess
import sys
from random import Random

import pytest
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.check.logic.flow_analysis import FlowAnalysis
from flowgraph_core.check.logic.value_sets import may_be
from flowgraph_core.search import Budget, CoveredRun, Search, actions_for
from support import scenes
from support.corpus import CORPUS, needs_corpus

CAMERA = "/extensions/KHR_interactivity/activeCamera/position"


def on_click(b, node, *chain):
    return b.node("event/onSelect", {"nodeIndex": node}).to(*chain)


def fails_if(b, condition):
    return b.node("flow/branch", condition=condition).to(
        true=b.node("flow/setDelay", duration=-1.0)
    )


def scenario_of(b, folder, effort=1.0):
    found = check_file(str(b.save(folder / "a.glb")), Options(effort=effort))["diagnostics"]
    return next((each["scenario"] for each in found if each["code"] == "unhandled-err"), None)


@needs_corpus
def test_a_code_is_found_with_no_click_to_spare_and_alike_in_every_process():
    path = CORPUS.parent / "inputs/mistakes/fault_behind_a_code.gltf"
    command = [sys.executable, "-m", "flowgraph_core", "check", path, "--format=json"]
    results = []
    for seed in "12":
        run = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, stdout=-1)
        (result,) = json.loads(run.stdout)["files"]
        results.append((result["diagnostics"], result["exercised"][0]["seconds"]))
    assert results[0] == results[1]
    clicks = [each["select"][0] for each in results[0][0][-1]["scenario"]["inputs"]]
    assert "".join(clicks) == "BOODBDOB"


def test_a_click_within_a_window_of_time(tmp_path):
    b = scenes.named("Start", "Stop")
    is_open = b.variable("is open", False)
    close = b.node("flow/setDelay", duration=0.5).to(done=b.set(is_open, False))
    on_click(b, 0, b.node("flow/setDelay", duration=7.0).to(done=b.set(is_open, True).to(close)))
    on_click(b, 1, fails_if(b, b.get(is_open)))
    first, second = scenario_of(b, tmp_path)["inputs"]
    assert (first["select"], second["select"]) == ("Start", "Stop")
    assert second["time"] - first["time"] == pytest.approx(7, abs=0.02)


def test_the_camera_moves(tmp_path):
    b = scenes.named("Door")
    distance = b.math("length", b.pointer("get", CAMERA, "float3"))
    b.node("event/onTick").to(fails_if(b, b.math("lt", distance, 1.0)))
    (given,) = scenario_of(b, tmp_path, 0.1)["inputs"]
    assert "camera" in given


def test_an_event_gets_the_values_that_it_is_compared_with(tmp_path):
    b = scenes.named("Door")
    receive = b.node("event/receive", {"event": b.event("dial", number=0)})
    receive.to(fails_if(b, b.math("eq", receive["number"], 4711)))
    (given,) = scenario_of(b, tmp_path, 0.1)["inputs"]
    assert given["values"] == {"number": 4711}


def test_more_effort_goes_further(tmp_path):
    b = scenes.named("Button")
    count = b.variable("count", 0)
    step = b.set(count, b.math("add", b.get(count), 1))
    on_click(b, 0, step, fails_if(b, b.math("eq", b.get(count), 100)))
    assert scenario_of(b, tmp_path, 0.005) is None
    assert len(scenario_of(b, tmp_path)["inputs"]) == 100


def state_machine(random):
    """Return a builder with random handlers that count, clamp, loop and branch on variables."""
    b = scenes.named("A", "B", "C")
    variables = {int: [b.variable(f"i{n}", n) for n in (0, 1)], float: [b.variable("f", 0.5)]}

    def number(kind, depth=2):
        if not depth or random.random() < 0.3:
            constant = kind(random.randint(-6, 12) / 2)
            return b.get(random.choice(variables[kind])) if random.random() < 0.6 else constant
        op = random.choice(["add", "add", "sub", "mul", "div", "rem", "min", "max", "clamp", ""])
        if not op:
            other = number(float if kind is int else int, depth - 1)
            return b.node("type/floatToInt" if kind is int else "type/intToFloat", a=other)
        return b.math(op, *(number(kind, depth - 1) for _ in range(2 + (op == "clamp"))))

    def flow(depth):
        kind, chance = random.choice([int, float]), random.random()
        if not depth or chance < 0.3:
            write = b.set(random.choice(variables[kind]), number(kind))
            return write.to(flow(depth - 1)) if depth else write
        if chance < 0.7:
            test = b.math(random.choice(["eq", "lt", "ge"]), number(kind, 1), number(kind, 0))
            choice = b.node("flow/branch", condition=test)
            return choice.to(true=flow(depth - 1), false=flow(depth - 1))
        if chance < 0.8:
            return b.node("flow/setDelay", duration=0.1).to(done=flow(depth - 1))
        if chance < 0.9:
            loop = b.node("flow/for", startIndex=0, endIndex=b.math("min", number(int, 0), 3))
            return loop.to(loopBody=flow(depth - 1), completed=flow(depth - 1))
        return b.sequence(flow(depth - 1), flow(depth - 1))

    b.node("event/onStart").to(flow(1))
    for node in range(3):
        on_click(b, node, flow(3))
    return b


class ProvedRun(CoveredRun):
    """A run whose faults are the variables that have left what was proved of them."""

    proved = None

    def faults(self):
        values = enumerate(self.player.variables)
        return [(i, x) for i, x in values if x == x and not may_be(self.proved.resting[i], x)]


@pytest.mark.parametrize("seed", range(100))
def test_no_run_does_what_is_proved_impossible(seed):
    asset = state_machine(Random(seed)).asset()
    run = ProvedRun(asset, None, seed)
    run.proved = FlowAnalysis(asset.graph(), asset.scene, 1)
    search = Search(run, actions_for(run.player), seed, Budget().times(0.02))
    search.run()
    assert search.faults == {} and run.coverage.activated <= run.proved.facts.nodes
