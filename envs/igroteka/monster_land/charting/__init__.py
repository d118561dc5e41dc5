"""What the `planner` network needs: a chart of what an agent has seen, and routes on it."""
