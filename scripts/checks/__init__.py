"""Checks that are too slow for the tests, or need environments of their own."""
