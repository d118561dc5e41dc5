"""Example scenarios for `igroteka battle`."""
