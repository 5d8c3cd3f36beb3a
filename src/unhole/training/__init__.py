"""Train a network, and export it. This needs the `train` extra."""
