"""The rules, by subject. `turn.act` plays one action."""
