"""What knows one game. The general code has only their names, in `names.py`."""
