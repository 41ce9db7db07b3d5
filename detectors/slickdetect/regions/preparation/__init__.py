"""From a scene's pixels to a pyramid of clean sea, with its clutter measured."""
