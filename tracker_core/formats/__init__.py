"""Reading and writing annotations, a module a format."""
