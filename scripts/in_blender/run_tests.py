"""Runs pytest inside Blender. After `--` come a folder that holds pytest, and its arguments."""

import site
import sys

folder, *arguments = sys.argv[sys.argv.index("--") + 1 :]
site.addsitedir(folder)

import pytest  # noqa: E402

if status := pytest.main(arguments):
    raise SystemExit(int(status))
