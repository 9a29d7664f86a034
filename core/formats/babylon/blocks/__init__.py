"""The block classes, by family."""
