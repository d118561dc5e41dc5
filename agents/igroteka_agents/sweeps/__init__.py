"""Many runs, gathered in one table."""
