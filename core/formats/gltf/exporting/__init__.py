"""Joins an asset to the file that another program has exported of its scene."""
