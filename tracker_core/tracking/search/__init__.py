"""The adaptive search for one target: what to ask the network, and what to believe."""
