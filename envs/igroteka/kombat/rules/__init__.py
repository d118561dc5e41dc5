"""The rules, by subject. `match.tick` runs them in order."""
