"""The link between the pointers of the object model and Blender data."""
