"""kombat: a split-screen, first-person deathmatch for two."""
