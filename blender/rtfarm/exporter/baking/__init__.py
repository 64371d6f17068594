"""Has Cycles turn node trees into textures."""
