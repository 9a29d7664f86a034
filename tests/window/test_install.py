"""From scripts/build.py to an upgrade, in a clean profile. No window is needed."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import blenders
import pytest
import wheels
from blenders import PROJECT
from make_example import EXAMPLE

NEWER = "99.0.0"
STRAYS = ["notes.txt", "venv/site.py", ".git/HEAD", "core/.swap", "core/__pycache__/old.pyc"]


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """The dist folder of an untidy checkout, before and after its version is raised."""
    folder = tmp_path_factory.mktemp("builds")
    checkout, older = folder / "a checkout é", folder / "older"
    shutil.copytree(PROJECT, checkout, ignore=only_the_sources)
    for stray in (checkout / name for name in STRAYS):
        stray.parent.mkdir(exist_ok=True)
        stray.touch()
    build = [sys.executable, checkout / "scripts" / "build.py", "--repository"]
    subprocess.run(build, check=True)
    shutil.copytree(checkout / "dist", older)

    manifest = checkout / "blender_manifest.toml"
    text = re.sub(r"(?m)^version = .*", f'version = "{NEWER}"', manifest.read_text("utf-8"))
    manifest.write_text(text, "utf-8")
    with (checkout / "core" / "__init__.py").open("a") as core:
        core.write("IS_NEWER = True\n")
    for each in (checkout / "dist").glob("*.zip"):
        each.unlink()
    subprocess.run(build, check=True)
    return older, checkout / "dist"


def only_the_sources(folder, names):
    large = {".git", ".venv", "venv", "build", "dist"}
    return large.intersection(names) if folder == str(PROJECT) else ()


def test_the_zip_holds_the_product_and_nothing_else(builds):
    code = (each for top in ("core", "flowgraph_addon") for each in (PROJECT / top).rglob("*.py"))
    data = ("core/page/*.*", "flowgraph_addon/library/assets/*")
    sources = [*code, *(each for pattern in data for each in PROJECT.glob(pattern))]
    wanted = {each.relative_to(PROJECT).as_posix() for each in sources}
    wanted |= {"__init__.py", "blender_manifest.toml", "LICENSE"}
    engines = {name: {f"wheels/{each.path.name}"} for name, each in wheels.WHEELS.items()}
    by_ending = {name.replace("-", "_"): engines.get(name, set()) for name in wheels.PLATFORMS}
    by_ending[".0"] = set().union(*engines.values())
    for ending, engine in by_ending.items():
        (path,) = builds[0].glob(f"*{ending}.zip")
        with zipfile.ZipFile(path) as archive:
            found = {name for name in archive.namelist() if not name.endswith("/")}
        assert found == wanted | engine | ({"licenses/rapier3d.txt"} if engine else set())


def test_the_repository_offers_the_last_build_once_for_each_platform(builds):
    offers = json.loads((builds[1] / "repository" / "index.json").read_bytes())["data"]
    assert sorted(each["platforms"] for each in offers) == sorted([p] for p in wheels.PLATFORMS)
    page = (builds[1] / "repository" / "index.html").read_text("utf-8")
    for offer in offers:
        assert offer["version"] == NEWER and offer["permissions"].keys() == {"files", "clipboard"}
        assert offer["archive_url"] in page


@pytest.mark.parametrize("way", ["zip", "repository"])
def test_a_stored_asset_plays_after_disabling_enabling_and_upgrading(builds, way, tmp_path):
    script = ["--python-exit-code", "1", "--python", PROJECT / "tests/support/upgrading.py"]
    with blenders.with_clean_profile(blenders.find()) as blender:
        done = blender.run("--background", *script, "--", way, EXAMPLE, tmp_path, *builds)
        assert not re.search("traceback|error|policy", done.stdout + done.stderr, re.I), done
        assert "1 file" in blender.run("--command", "flowgraph", "check", EXAMPLE).stdout
