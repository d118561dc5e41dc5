"""The window, the text view and the keys."""
