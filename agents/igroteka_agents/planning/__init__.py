"""Search on top of a network, in a game's simulator."""
