"""Translates between Blender's Rigid Body settings and KHR_physics_rigid_bodies."""
