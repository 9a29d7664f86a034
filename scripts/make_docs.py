"""Write the generated pages under docs/."""

import blenders

if __name__ == "__main__":
    with blenders.with_extension(blenders.find()) as blender:
        script = blenders.PROJECT / "scripts" / "in_blender" / "pointer_page.py"
        blender.run("--background", "--python-exit-code", "1", "--python", script)
