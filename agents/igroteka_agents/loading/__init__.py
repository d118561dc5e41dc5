"""From whatever names a policy, to that policy and the game that it plays."""
