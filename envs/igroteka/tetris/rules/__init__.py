"""The rules: the well that all tasks share, the keyboard game and the placement game."""
