"""The window and the text view."""
