"""What an asset is expected to do: scenarios beside it, and its own self-checks."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from ..asset import Asset
from ..diagnostics import Diagnostic, FlowgraphError, quote
from ..graph import Graph
from ..json_text import parse_json
from ..runtime.inputs import InputChecker
from ..runtime.outbox import SentEvent
from ..runtime.player import Player
from ..scenario import play_scenario, read_scenario, write_scenario
from ..values import BOOL, as_int, is_number, to_text
from .results import Test, test_result

STARTED, SUCCEEDED, FAILED = "test/onStart", "test/onSuccess", "test/onFailed"
RESULT, VERDICT = "TestResult_", "TestResult_HasPassed_"
LONGEST = 120.0


class Outcome(NamedTuple):
    """The tests that a scenario or a self-check has run, and what it found wrong."""

    tests: list[Test]
    diagnostics: list[Diagnostic]


class SubTest(NamedTuple):
    """One test in a self-checking asset: a variable, and the value that it must end with."""

    name: str
    variable: int
    expected: list[object]


def run_scenario(asset: Asset, name: str, text: bytes | str) -> Outcome:
    """Play a scenario file's text, and return one test for each of its expectations."""
    try:
        root = parse_json(text)
        scenario = read_scenario(root)
        journal = scenario.journal(
            InputChecker(asset.graph(scenario.graph), asset.scene_of(scenario.graph))
        )
    except FlowgraphError as fault:
        found = [
            each.within(name)
            for each in fault.diagnostics
            if each not in asset.diagnostics and (asset.graphs or each.code != "no-graph")
        ]
        reason = " ".join(each.plain_text() for each in fault.diagnostics)
        return Outcome([test_result(name, reason)], found)
    player = Player(asset, scenario.seed, scenario.graph, journal=journal, verbose=False)
    found = [replace(each, scenario=json.dumps(root)) for each in play_scenario(player, scenario)]
    failures = {each.location: each.message for each in found if each.code == "expectation"}
    stop = player.stopped.message if player.stopped else None
    tests = [
        test_result(f"{name}#{entry.location}", failures.get(entry.location, stop))
        for entry in scenario.expectations
    ]
    return Outcome(
        tests, [each.within(name) if each.code == "expectation" else each for each in found]
    )


def is_self_checking(graph: Graph) -> bool:
    """Whether a graph is a test in the style of the Khronos suite."""
    return any(each.id in (SUCCEEDED, FAILED) for each in graph.events) or bool(_from_names(graph))


def run_self_checks(asset: Asset, oracle: object, seed: int) -> Outcome:
    """Play an asset in the style of the Khronos suite, and return its sub-tests.

    Any other asset gives an empty outcome.
    """
    graph = asset.graph()
    sub_tests = list(_from_oracle(oracle, len(graph.variables))) or _from_names(graph)
    ids = {event.id for event in graph.events}
    if not sub_tests and not ids & {SUCCEEDED, FAILED}:
        return Outcome([], [])
    player, sent = Player(asset, seed, verbose=False), set()
    delays = _under(oracle, "tests", "entryPoints", "delayedExecutionTime")
    seconds = max([0.0, *(float(each) for each in delays if is_number(each))])
    while player.time < min(seconds, LONGEST) + 0.5 and not player.stopped:
        player.tick()
        for event in (each for each in player.outbox.drain() if isinstance(each, SentEvent)):
            sent.add(event.id)
            if event.id == STARTED and isinstance(
                stated := event.values.get("expectedDuration"), float
            ):
                seconds = max(seconds, stated)
    outcome, scenario = Outcome([], []), write_scenario(player)

    def note(name: str, failure: str | None, location: str) -> None:
        message = failure and f"The sub-test {quote(name)} failed: {failure}."
        outcome.tests.append(test_result(name, message))
        if message:
            outcome.diagnostics.append(Diagnostic("sub-test", "error", message, location, scenario))

    for name, variable, expected in sub_tests:
        value = player.variables[variable]
        is_right = list(value if isinstance(value, tuple) else [value]) == expected
        failure = (
            None if is_right else f"its variable is {to_text(value)}, not {quote(expected)[1:-1]}"
        )
        note(name, failure, graph.locate_variable(variable))
    if not sub_tests:
        is_right = FAILED not in sent and (SUCCEEDED in sent or SUCCEEDED not in ids)
        note(SUCCEEDED, None if is_right else "the graph did not report success", graph.location)
    return outcome


def _from_oracle(oracle: object, variables: int) -> Iterator[SubTest]:
    indices = set(range(variables))
    for each in _under(oracle, "tests", "subTests"):
        match each:
            case {"name": str(name), "successResultVarId": index} if as_int(index) in indices:
                yield SubTest(name, int(index), [True])
            case {"name": str(name), "resultVarId": index, "expectedResultValue": list(value)}:
                if as_int(index) in indices:
                    yield SubTest(name, int(index), value)


def _from_names(graph: Graph) -> list[SubTest]:
    """Find sub-tests by variable names: a verdict, or else a result that must become true."""
    names = {
        (each.name or ""): index for index, each in enumerate(graph.variables) if each.type == BOOL
    }
    return [
        SubTest(name.removeprefix(VERDICT).removeprefix(RESULT), index, [True])
        for name, index in names.items()
        if name.startswith(VERDICT)
        or (name.startswith(RESULT) and VERDICT + name.removeprefix(RESULT) not in names)
    ]


def _under(value: object, *keys: str) -> Iterator[Any]:
    """Yield whatever lies at a path of keys, through any arrays on the way."""
    if isinstance(value, list):
        for item in value:
            yield from _under(item, *keys)
    elif not keys:
        yield value
    elif isinstance(value, dict) and keys[0] in value:
        yield from _under(value[keys[0]], *keys[1:])
