"""The commands that train and rate, as functions whose results show themselves."""
