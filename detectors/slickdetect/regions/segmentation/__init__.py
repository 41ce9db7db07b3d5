"""From the pyramid to regions: the network outlines dark features wherever the prescreen sends it."""
