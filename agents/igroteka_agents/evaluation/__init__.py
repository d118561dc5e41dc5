"""Playing policies on exact seeds: scores, matches, replays and datasets."""
