"""Pixels that may not change within one revision of the renderer."""
