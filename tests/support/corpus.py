"""The shared corpus: other people's assets, and what they should give."""

import json
import math
import os
from pathlib import Path

import pytest
from blenders import CORPUS

if os.environ.get("CI") and not CORPUS.is_dir():
    raise RuntimeError(f"CI needs the corpus, and {CORPUS} is missing")

needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="no corpus in ../shared/corpus or FLOWGRAPH_CORPUS"
)
SPEC = CORPUS.parent / "spec"
MODELS = CORPUS / "khronos" / "models"
KHRONOS_TESTS = sorted(CORPUS.glob("khronos/tests/*/*.glb"))


def read(path):
    return json.loads(Path(path).read_bytes())


TRACES = [
    (read(path), model)
    for path in sorted(CORPUS.glob("traces/*.json"))
    for model in read(path)["models"]
]


def duration(test):
    entries = [
        entry for each in read(test.with_suffix(".json"))["tests"] for entry in each["entryPoints"]
    ]
    return max(entry.get("delayedExecutionTime", 0) for entry in entries) + 0.5


def verdicts(test, variables):
    """Whether each sub-test with a sound oracle passed, in a list with its name."""
    wrong = {
        (each["test"], each["subTest"]) for each in read(CORPUS / "khronos/wrong-oracles.json")
    }
    return [
        (
            sub["name"],
            variables[sub["successResultVarId"]] is True
            if sub["successResultVarId"] >= 0
            else [variables[sub["resultVarId"]]] == sub["expectedResultValue"],
        )
        for each in read(test.with_suffix(".json"))["tests"]
        for sub in each["subTests"]
        if (each["name"], sub["name"]) not in wrong
    ]


def scenario_of(trace):
    ray = {"point": [0, 0, 0], "origin": [0, 0, 5]}
    inputs = [
        {"time": time, kind: None if node < 0 else node, **(ray if kind == "select" else {})}
        for time, kind, node in trace["inputs"]
    ]
    return {"version": 1, "inputs": inputs}


def mismatches(checkpoint, player):
    found = {}
    for key, expected in (checkpoint["stable"] | checkpoint["frameExact"]).items():
        value = player.variables[int(key[4:])] if key.startswith("var:") else player.get(key)
        parts = value if isinstance(value, tuple) else (value,)
        signs = (1, -1) if key.endswith("rotation") else (1,)
        if not any(
            all(
                math.isclose(sign * a, b, abs_tol=1e-4)
                for a, b in zip(parts, expected, strict=True)
            )
            for sign in signs
        ):
            found[checkpoint["frame"], key] = (value, expected)
    return found
