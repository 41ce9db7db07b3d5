"""Trains the segmentation network, on real images and on windows made from them. Needs the `train` extra."""
