"""Telling whether two results were made by the same game and the same code."""
