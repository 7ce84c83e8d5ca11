"""The gate through which every result is written, and what it needs to know."""
