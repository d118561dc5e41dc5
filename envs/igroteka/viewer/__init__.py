"""What all renderers share: the window, text and keys."""
