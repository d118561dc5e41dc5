"""What the games and the agents both need, and what knows of neither."""
