"""Turns the scene that Blender has open into rtfarm scenes, one a frame. It runs in a Blender of its own."""
