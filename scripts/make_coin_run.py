"""Write the example platform game: for Blender, and for the command line."""

import blenders

BLEND = blenders.PROJECT / "docs" / "coin_run.blend"
GAME = blenders.PROJECT / "examples" / "coin_run.gltf"

if __name__ == "__main__":
    script = blenders.PROJECT / "scripts" / "in_blender" / "write_coin_run.py"
    options = ["--background", "--python-exit-code", "1", "--python", str(script)]
    with blenders.with_extension(blenders.find(blenders.WRITER)) as oldest:
        oldest.run(*options, "--", str(BLEND), str(GAME))
    print(BLEND, GAME, sep="\n")
