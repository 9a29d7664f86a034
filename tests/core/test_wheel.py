"""The wheel, installed in an environment that cannot see the checkout. No network is needed."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import numpy
from blenders import PROJECT


def modules(folder):
    return {each.relative_to(folder) for each in folder.rglob("*.py")}


def test_the_wheel_is_complete_and_gives_a_working_command(tmp_path):
    def run(*command):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    source, prefix = tmp_path / "source", tmp_path / "venv"
    for name in ("core", "flowgraph_addon"):
        shutil.copytree(PROJECT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, source)
    pip, offline = (sys.executable, "-m", "pip", "--quiet"), ("--no-index", "--no-deps")
    run(*pip, "wheel", *offline, "--no-build-isolation", source)
    shutil.rmtree(source)

    venv.create(prefix, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": prefix, "platbase": prefix})
    run(*pip, "--python", prefix, "install", *offline, *tmp_path.glob("*.whl"))
    site = Path(paths["purelib"])
    assert modules(site) == {"flowgraph_core" / each for each in modules(PROJECT / "core")}

    (site / "numpy.pth").write_text(str(Path(numpy.__file__).parents[1]))
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    flowgraph = shutil.which("flowgraph", path=paths["scripts"])
    run(flowgraph, "check", "examples")
    run(flowgraph, "page", Path("examples", "all_lit.glb"), "-o", "page.html")
    for name in ("all_lit.glb", "walker.flowlab.json"):
        asset = Path("examples", name)
        run(flowgraph, "run", asset, "--scenario", asset.with_suffix(".scenario.json"))
