"""Every published figure, with its machine and its commit. docs/results.md is made from them."""
