"""From node trees to the layered material."""
