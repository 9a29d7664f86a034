"""Runs pytest inside Blender. After `--` come a folder that holds pytest, and its arguments."""

import sys

folder, *arguments = sys.argv[sys.argv.index("--") + 1 :]
sys.path.insert(0, folder)

import pytest  # noqa: E402

if status := pytest.main(arguments):
    raise SystemExit(int(status))
