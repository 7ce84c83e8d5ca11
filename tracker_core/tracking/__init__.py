"""Matchers, the adaptive search and the engine."""
