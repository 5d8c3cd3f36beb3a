"""Trainable networks, in PyTorch. They need the `train` extra; filling a picture does not."""
