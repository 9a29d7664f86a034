"""Write the .blend from which the Asset Browser lists the ready-made behaviours."""

import blenders

if __name__ == "__main__":
    script = blenders.PROJECT / "scripts" / "in_blender" / "write_library.py"
    folder = blenders.PROJECT / "flowgraph_addon" / "library" / "assets"
    with blenders.with_extension(blenders.find(blenders.WRITER)) as blender:
        blender.run(
            "--background", "--python-exit-code", "1", "--python", str(script), "--", str(folder)
        )
    print(folder)
