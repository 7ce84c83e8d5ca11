"""Wakeline's window and command line."""
