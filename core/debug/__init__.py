"""Watching a run, stopping it, going back in it, and explaining it."""
