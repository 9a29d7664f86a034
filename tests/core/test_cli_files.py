"""Commands neither overlook nor overwrite the files beside an asset."""

import shutil

import pytest
from flowgraph_core.check.files import companions, find_files
from flowgraph_core.cli import main
from make_example import EXAMPLE

SCENARIO = '{"version": 1, "expect": [{"time": 0, "variable": "x", "equals": 1}]}'


@pytest.fixture
def asset(tmp_path):
    (tmp_path / "assets").mkdir()
    return shutil.copy(EXAMPLE, tmp_path / "assets" / "door.glb")


@pytest.mark.parametrize("text", [SCENARIO[:28], SCENARIO.replace("[", "[ // note\n")])
def test_a_damaged_scenario_is_still_the_assets(asset, text):
    asset.with_suffix(".json").write_text(text)
    assert companions(asset).scenarios == [asset.with_suffix(".json")]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("check -o", "door.json"),
        ("run --trace", "door.json"),
        ("run --trace", "other.glb"),
        ("page -o", "other.glb"),
    ],
)
def test_an_output_does_not_replace_an_asset_or_a_scenario(asset, command, name):
    (victim := asset.with_name(name)).write_text(SCENARIO)
    assert main([*command.split(), str(victim), str(asset)]) == 2
    assert victim.read_text() == SCENARIO


def test_linked_folders_are_searched_once_each(asset, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    shutil.copy(asset, shared / "lamp.glb")
    for name, target in (("a", shared), ("b", shared), ("up", tmp_path), ("own", asset.parent)):
        (asset.parent / name).symlink_to(target)
    assert find_files([str(asset.parent)]) == [str(asset.parent / "a" / "lamp.glb"), str(asset)]
