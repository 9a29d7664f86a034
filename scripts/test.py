"""Run all tests: the core, the add-on inside Blender, and the add-on in a real window.

What they need is installed under build/, and Blender is fetched if there is none.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import blenders
from blenders import PROJECT

BUILD = PROJECT / "build"
PYTHON = BUILD / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BLENDER_SITE = BUILD / "blender-site"
SCREEN_TOOLS = {"Xvfb": "xvfb", "xdotool": "xdotool", "import": "imagemagick"}
BAR = "!" * 78
SUITES = ("core", "blender", "window")


def prepare() -> None:
    stamp, wanted = BUILD / "venv" / "installed", (PROJECT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    venv.create(BUILD / "venv", with_pip=True)
    install: list[str | Path] = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
    ]
    subprocess.run([*install, "--editable", f"{PROJECT}[test]"], check=True)
    subprocess.run([*install, "--upgrade", "--target", BLENDER_SITE, "pytest==9.2.0"], check=True)
    stamp.write_bytes(wanted)


def prepare_screen() -> None:
    missing = [package for tool, package in SCREEN_TOOLS.items() if not shutil.which(tool)]
    if missing and blenders.can_install():
        blenders.install_packages(*missing)


def passes(title: str, command: list[str | Path], environment: dict[str, str]) -> bool:
    print(f"\n##### {title}", flush=True)
    return subprocess.run(command, cwd=PROJECT, env=environment).returncode == 0


@contextmanager
def core_meanwhile(results: list[bool], extra: list[str]) -> Iterator[None]:
    """The core's suite needs one processor, and so runs while Blender is fetched and tested."""
    command: list[str | Path] = [PYTHON, "-m", "pytest", "tests/core", *extra]
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(command, cwd=PROJECT, stdout=output, stderr=output) as core:
            yield
        output.seek(0)
        print(f"\n##### Core\n{output.read()}", end="", flush=True)
    results.append(core.returncode == 0)


def passes_inside(found: blenders.Blender, extra: list[str]) -> bool:
    with blenders.with_extension(found) as blender:
        runner = PROJECT / "scripts" / "in_blender" / "run_tests.py"
        command: list[str | Path] = [*blender.command, "--background", "--python-exit-code", "1"]
        command += ["--python", runner, "--", BLENDER_SITE, "tests/blender", *extra]
        title = "Inside Blender {}.{}".format(*found.version())
        silent = {"ALSOFT_DRIVERS": "null"}  # a sound device that every machine has
        return passes(title, command, blender.environment() | silent)


def passes_in_a_window(wanted: str | None, found: blenders.Blender, extra: list[str]) -> bool:
    prepare_screen()
    environment = {**os.environ, **({"FLOWGRAPH_BLENDER": wanted} if wanted else {})}
    title = "In a window of Blender {}.{}".format(*found.version())
    return passes(title, [PYTHON, "-m", "pytest", "tests/window", *extra], environment)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to pytest.", allow_abbrev=False
    )
    parser.add_argument(
        "--blender", action="append", default=[], help=f"{blenders.CHOICE}; may be repeated"
    )
    parser.add_argument("--also", action="append", default=[], help="the same, if it can be had")
    parser.add_argument("--suite", action="append", choices=SUITES, help="default: all")
    options, extra = parser.parse_known_args()
    suites, extra = options.suite or list(SUITES), ["-q", *extra]
    prepare()
    results: list[bool] = []
    found: dict[str | None, blenders.Blender] = {}
    with core_meanwhile(results, extra) if "core" in suites else nullcontext():
        for wanted in ([*options.blender, *options.also] or [None]) if suites != ["core"] else ():
            try:
                found[wanted] = blenders.find(wanted)
            except blenders.UnavailableError as why:
                print(f"\n{BAR}\nTHE ADD-ON WAS NOT TESTED IN THIS BLENDER. {why}\n{BAR}")
                results.append(wanted in options.also)
        if "blender" in suites:
            results += [passes_inside(each, extra) for each in found.values()]
    for wanted, blender in found.items() if "window" in suites else ():
        if blender.has_window:
            results.append(passes_in_a_window(wanted, blender, extra))
        else:
            print(f"\nThe window suite was not run in {wanted}: the bpy module has no window.")
    if not results:
        print("\nNo suite was run.")
        return 1
    print("\nAll suites passed." if all(results) else "\nSome suites FAILED.")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
