"""Saving, importing, exporting and handing over."""
