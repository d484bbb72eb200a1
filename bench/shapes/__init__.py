"""Generated shaders of extreme shapes, at any size."""
