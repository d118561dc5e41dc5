"""Patterns as data: their files, the tables that they are packed into, and their generator."""
