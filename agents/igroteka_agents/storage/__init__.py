"""Files on disk: atomic writes, format versions and their migrations."""
