"""What all games share in a window: text, keys, the first screen and high scores."""
