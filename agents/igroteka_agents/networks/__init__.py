"""Plain torch modules, under the contract of a user's own. None knows a game or an algorithm."""
