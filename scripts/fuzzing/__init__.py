"""The cases of scripts/fuzz.py."""
