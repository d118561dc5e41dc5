"""The benchmark: eight problems, fixed budgets, and one score."""
