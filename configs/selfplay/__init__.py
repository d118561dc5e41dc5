"""The self-play configs that ship with the tasks for two."""
