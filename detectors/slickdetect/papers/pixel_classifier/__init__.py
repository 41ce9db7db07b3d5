"""The experiments of Piater, Riseman & Utgoff (1998), on any image with a mask."""
