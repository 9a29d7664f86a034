"""Judges random scenes. After `--` come a folder that holds pytest, one for results, and seeds."""

import json
import logging
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

site, results, *seeds = sys.argv[sys.argv.index("--") + 1 :]
sys.path[:0] = [site, str(Path(__file__).parents[2] / "tests")]
logging.disable(logging.INFO)
run_trial = import_module("support.random_scenes.trial").run_trial

for seed in seeds:
    folder = Path(results, seed)
    folder.mkdir(parents=True, exist_ok=True)
    trial = run_trial(int(seed), folder)
    (folder / "trial.json").write_text(json.dumps(asdict(trial)), "utf-8")
