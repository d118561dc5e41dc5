"""Colours, textures and sprites, built on import from exact arithmetic alone."""
