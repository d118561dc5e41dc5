"""The TOML configs that ship with Igroteka, named after their tasks."""
