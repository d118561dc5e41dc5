"""The rules. Lengths are in pixels, y grows downwards, and times are in frames."""
