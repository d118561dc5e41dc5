"""Tetris, as first written for the Electronika 60 in 1984."""
