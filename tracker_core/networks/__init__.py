"""The two papers' networks, their weights and the choice of device."""
