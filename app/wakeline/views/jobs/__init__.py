"""Long work that has a window of its own."""
