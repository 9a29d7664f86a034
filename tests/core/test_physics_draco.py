"""Colliders whose meshes are compressed with Draco."""

import sys
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf.document import DRACO_LIBRARY
from pytest import approx
from support import draco
from support.bodies import place_of, run


@pytest.mark.parametrize("is_hull", [False, True])
def test_a_compressed_floor_holds_a_box(tmp_path, is_hull):
    asset = fg.load(draco.box_over_a_floor(tmp_path / "in.gltf", is_hull=is_hull))
    assert asset.diagnostics == []
    assert place_of(run(fg.Player(asset), 60), 1)[1] == approx(0.5, abs=0.002)


@pytest.mark.parametrize("library", [None, "missing.so"])
def test_without_a_decoder_nothing_is_simulated_and_check_fails(
    tmp_path, monkeypatch, capsys, library
):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    (tmp_path / "DracoPy.py").write_text("raise ImportError")  # For the workers of `check`.
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv(DRACO_LIBRARY, raising=False)
    if library:
        monkeypatch.setenv(DRACO_LIBRARY, str(tmp_path / library))
    path = draco.box_over_a_floor(tmp_path / "in.gltf")
    asset = fg.load(path)
    assert [each.code for each in asset.errors] == ["physics-unavailable"]
    assert asset.scene.bodies is None
    for command in ("check", "run"):
        assert main([command, str(path)]) == 1
        assert "compressed with Draco" in "".join(capsys.readouterr())


def test_damaged_data_is_a_diagnostic(tmp_path):
    chance, codes = Random(1), set()
    for _ in range(100):
        data = bytearray(draco.SQUARE)
        data[chance.randrange(len(data))] = chance.randrange(256)
        path = draco.box_over_a_floor(tmp_path / "in.gltf", data[: chance.randrange(60, 120)])
        codes.update(each.code for each in fg.load(path).diagnostics)
    assert {"compressed"} <= codes <= {"compressed", "bad-gltf"}
