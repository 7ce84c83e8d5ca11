"""What the window works on: the document, view state and background workers."""
