"""Joins graphs to the file that another program has exported of their scene."""
