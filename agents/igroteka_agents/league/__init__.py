"""Two-player tasks: self-play, tournaments and exploiters."""
