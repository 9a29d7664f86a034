"""The debugger in Blender's node editor, the trees of imported graphs, and the viewer."""
