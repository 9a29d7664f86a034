"""The release. `pyproject.toml` and `blender_manifest.toml` state it too, and a test compares."""

VERSION = "1.0.0"
