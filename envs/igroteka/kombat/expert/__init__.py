"""The bots. They know the map and what their seat sees, and press the same keys."""
