"""Write the chair configurator into examples/: its meshes as a .blend, and the finished .glb."""

from pathlib import Path

import blenders

EXAMPLES = blenders.PROJECT / "examples"


def write(blender: blenders.Blender, folder: Path) -> None:
    script = blenders.PROJECT / "scripts" / "in_blender" / "write_chair.py"
    options = ["--background", "--python-exit-code", "1", "--python", str(script)]
    blender.run(*options, "--", str(folder))


if __name__ == "__main__":
    with blenders.with_extension(blenders.find(blenders.OLDEST)) as oldest:
        write(oldest, EXAMPLES)
    print(EXAMPLES)
