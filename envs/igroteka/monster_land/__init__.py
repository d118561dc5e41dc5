"""Monster Land, Mikhail Pukhov's adventure game of 1990."""
