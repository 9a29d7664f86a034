"""Validates, lints and exercises assets, one or many, and reports what it finds."""
