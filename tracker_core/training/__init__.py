"""The scene renderer, training samples, losses and the loop."""
