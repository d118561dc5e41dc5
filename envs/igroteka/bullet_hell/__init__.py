"""A bullet hell with the rules of Touhou 8, and patterns and art of its own."""
