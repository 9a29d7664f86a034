"""Bringing graphs in with the stock glTF importer, and keeping them in the .blend."""
