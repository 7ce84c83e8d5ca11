"""Finding all that moves, with no trained detector."""
