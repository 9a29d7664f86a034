"""Build random scenes in Blender, and compare the timeline, Play and the exported file.

Babylon.js then plays each file, and the Khronos validator reads it. The files of a seed that fails
are kept under build/random-scenes.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import babylon
import blenders
from blenders import PROJECT
from test import BLENDER_SITE, prepare

BATCH = 25
TOLERANCE = 0.005
MOST_DELAYS = 4000
"""Each delay costs Babylon.js a step for every earlier one, so a scene with more is given up."""
Trial = dict[str, Any]


def judge_in_blender(blender: blenders.Blender, seeds: Sequence[int], folder: Path) -> list[Trial]:
    """Return a trial for each seed. One at which Blender stops fails, and the rest go on."""
    script = PROJECT / "scripts" / "in_blender" / "judge_scenes.py"
    for seed in seeds:
        shutil.rmtree(folder / str(seed), ignore_errors=True)
    arguments = ["--background", "--python", str(script), "--", str(BLENDER_SITE), str(folder)]
    done = blender.run(*arguments, *map(str, seeds), check=False)
    trials: list[Trial] = []
    for place, seed in enumerate(seeds):
        if not (path := folder / str(seed) / "trial.json").exists():
            if not path.parent.exists():
                raise blenders.FailedError(f"Blender failed:\n{done.stderr}")
            trials.append({"seed": seed, "fault": f"Blender stopped: {done.stderr[-700:]}"})
            rest = seeds[place + 1 :]
            return trials + (judge_in_blender(blender, rest, folder) if rest else [])
        trials.append(json.loads(path.read_bytes()))
    return trials


def judge_outside(trials: list[Trial], folder: Path, counts: Counter[str]) -> None:
    """Give a fault to each trial whose file is not valid, or plays otherwise in Babylon.js."""
    paths = {each["seed"]: folder / str(each["seed"]) / "scene.glb" for each in trials}
    for trial, errors in zip(trials, babylon.validator_errors(paths.values()), strict=True):
        counts["read by the validator"] += 1
        if errors and _is_stock_as_invalid(paths[trial["seed"]], errors):
            counts["as invalid from the stock exporter"] += 1
        elif errors:
            trial["fault"] = "the validator: {code} at {pointer}".format_map(errors[0])
    played = [each for each in trials if each["replay"] and not each["fault"]]
    jobs = [_job(paths[each["seed"]], each["replay"]) for each in played]
    for trial, result in zip(played, _play(jobs), strict=True):
        if result.get("too_many_delays"):
            counts["with too many delays for Babylon.js"] += 1
            continue
        counts["played in Babylon.js"] += 1
        counts["values compared with Babylon.js"] += len(trial["replay"]["expected"])
        if found := result.get("error") or ", ".join(_differences(trial["replay"], result)):
            trial["fault"] = f"Babylon.js: {found:.200}"


def _is_stock_as_invalid(path: Path, errors: list[dict[str, Any]]) -> bool:
    """Whether the validator has the same complaints of the stock exporter's file of a scene."""
    (stock,) = babylon.validator_errors([path.with_name("stock.glb")])
    return Counter(e["message"] for e in errors) <= Counter(e["message"] for e in stock)


def _play(jobs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Play files in Babylon.js. If it does not end, find out on which of them."""
    try:
        return babylon.play_each(jobs, seconds=10 + len(jobs))
    except subprocess.TimeoutExpired:
        if len(jobs) == 1:
            return [{"error": "it does not end"}]
        return _play(jobs[: len(jobs) // 2]) + _play(jobs[len(jobs) // 2 :])


def _job(path: Path, replay: dict[str, Any]) -> dict[str, Any]:
    frames, probes = replay["frames"], {replay["frames"]: list(replay["expected"])}
    script = {"frames": frames, "inputs": replay["inputs"], "probes": probes}
    return {"path": str(path), "strict": True, "most_delays": MOST_DELAYS, **script}


def _differences(replay: dict[str, Any], result: dict[str, Any]) -> Iterator[str]:
    values = result["values"][str(replay["frames"])]
    for (key, expected), found in zip(replay["expected"].items(), values, strict=True):
        allowed = TOLERANCE * max(1, max(map(abs, expected)) / 30)
        pairs = zip(expected, found, strict=False)
        if len(found) != len(expected) or any(b is None or abs(a - b) > allowed for a, b in pairs):
            yield key


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blender", help=blenders.CHOICE)
    parser.add_argument("--count", type=int, default=100, help="how many scenes")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seed", type=int, nargs="+", help="only these, and say how each is built")
    parser.add_argument("--no-node", action="store_true", help="skip Babylon.js and the validator")
    options = parser.parse_args()
    seeds = options.seed or range(options.first, options.first + options.count)
    prepare()
    counts = Counter({"scenes": 0, "failed": 0})
    with blenders.with_extension(blenders.find(options.blender)) as blender:
        folder = PROJECT / "build" / "random-scenes" / "{}.{}".format(*blender.version())
        for start in range(0, len(seeds), BATCH):
            trials = judge_in_blender(blender, seeds[start : start + BATCH], folder)
            if not options.no_node:
                exported = [each for each in trials if not (each["fault"] or each["stock_fails"])]
                judge_outside(exported, folder, counts)
            for trial in trials:
                counts["scenes"] += 1
                counts["failed"] += bool(trial["fault"])
                counts["that the stock exporter fails on"] += trial.get("stock_fails", False)
                counts["whose bodies magnify the last bit"] += trial.get("is_chaotic", False)
                counts["changed during Play"] += trial.get("reacts", False)
                counts["compared with the timeline"] += trial.get("follows_timeline", False)
                if options.seed:
                    print(*trial.get("notes", ()), trial.get("traceback", ""), sep="\n")
                if trial.get("stock_fails"):
                    print(f"Seed {trial['seed']} is as wrong from the stock exporter")
                if trial["fault"]:
                    print(f"Seed {trial['seed']}: {trial['fault']}")
                elif not options.seed:
                    shutil.rmtree(folder / str(trial["seed"]))
            print(", ".join(f"{count} {what}" for what, count in counts.items()), flush=True)
    return int(counts["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
