"""Tables, plots, videos, windows and pages."""
