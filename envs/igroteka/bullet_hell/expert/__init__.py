"""The players that look ahead along the visible bullets."""
