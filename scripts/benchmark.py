"""Time Flowgraph beside Babylon.js, and all that users wait for. Prints Markdown tables.

Needs the corpus, Node.js, and flowgraph_core installed. Exits with 1 if a value is wrong.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import blenders
from benchmarks import behaviours, formats, mutants, ticks, waits


def in_blender(folder: Path) -> Iterator[list[str]]:
    return _measured_by("measure.py", *formats.save_both(folder))


def _printed_by(name: str, *arguments: str | Path) -> list[str]:
    """Return the JSON of each row that a script prints inside Blender."""
    with blenders.with_extension(blenders.find()) as blender:
        script = blenders.PROJECT / "scripts" / "in_blender" / name
        options = ("--background", "--python-exit-code", "1", "--python", script)
        printed = blender.run(*options, "--", *arguments).stdout
    return [line[3:] for line in printed.splitlines() if line.startswith("ROW")]


def _figure(x: float) -> str:
    return f"{x:,.{2 if x < 10 else 0}f}"


def _measured_by(name: str, *arguments: str | Path) -> Iterator[list[str]]:
    """Yield the rows that a script measures inside Blender."""
    assets = list(map(json.loads, _printed_by(name, *arguments)))
    yield ["In Blender, ms", *(each.pop("Asset") for each in assets)]
    for title in assets[0]:
        figures = (each.get(title) for each in assets)
        yield [title, *("" if x is None else _figure(x) for x in figures)]


def scenes(_folder: Path) -> Iterator[list[str]]:
    return _measured_by("measure_scenes.py")


def artists_waits(_folder: Path) -> Iterator[list[str]]:
    yield ["Work", "ms", "Against, ms", "Ratio", "Target"]
    for work, cost, against, target in map(json.loads, _printed_by("measure_waits.py")):
        yield [work, *map(_figure, (cost, against, cost / against)), str(target)]


def play_edits(_folder: Path) -> Iterator[list[str]]:
    return _measured_by("measure_play_edits.py")


def frames(_folder: Path) -> Iterator[list[str]]:
    return _measured_by("measure_frames.py")


def bodies(_folder: Path) -> Iterator[list[str]]:
    return _measured_by("measure_bodies.py")


TABLES = {
    "ticks": ticks.table,
    "formats": formats.table,
    "watching": waits.watching,
    "loading": waits.loading,
    "behaviours": behaviours.compiling,
    "play": play_edits,
    "commands": waits.commands,
    "hour": waits.an_hour,
    "blender": in_blender,
    "scenes": scenes,
    "frames": frames,
    "waits": artists_waits,
    "bodies": bodies,
    "mutants": mutants.table,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", action="append", choices=TABLES, help="one table; may be repeated"
    )
    is_wrong = False
    for name in parser.parse_args().only or TABLES:
        with tempfile.TemporaryDirectory() as folder:
            for place, row in enumerate(TABLES[name](Path(folder))):
                print(
                    f"| {' | '.join(row)} |" + f"\n{'|---' * len(row)}|" * (not place), flush=True
                )
                is_wrong |= row[-1].startswith(ticks.WRONG)
        print()
    return int(is_wrong)


if __name__ == "__main__":
    sys.exit(main())
