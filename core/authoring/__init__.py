"""Behaviours as plain data, the nodes that artists build them from, and their compiler."""
