"""Videos, windows and plots."""
