"""Exports, a module a format."""
