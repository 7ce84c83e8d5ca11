"""What lies under the canvas."""
