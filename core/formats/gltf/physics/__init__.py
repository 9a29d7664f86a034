"""Reads KHR_physics_rigid_bodies and KHR_implicit_shapes into the scene model."""
