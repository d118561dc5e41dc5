"""What every game stands on: the game contract, chance, kernels and the batch."""
