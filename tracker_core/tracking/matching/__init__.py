"""Asking a network: questions, the two trackers' matchers, and their answers."""
