"""Meshes, and where they stand."""
