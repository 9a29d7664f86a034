"""Write the chair configurator: its meshes, from which the tutorial starts, and the result."""

from pathlib import Path

import blenders

MESHES = blenders.PROJECT / "docs" / "chair.blend"
FINISHED = blenders.PROJECT / "examples" / "chair.glb"


def write(blender: blenders.Blender, meshes: Path, finished: Path) -> None:
    script = blenders.PROJECT / "scripts" / "in_blender" / "write_chair.py"
    options = ["--background", "--python-exit-code", "1", "--python", str(script)]
    blender.run(*options, "--", str(meshes), str(finished))


if __name__ == "__main__":
    with blenders.with_extension(blenders.find(blenders.WRITER)) as oldest:
        write(oldest, MESHES, FINISHED)
    print(MESHES, FINISHED, sep="\n")
