"""The canvas: the frame, what is drawn on it, and the mouse."""
