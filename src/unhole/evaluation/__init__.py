"""Score methods on pictures whose originals are known. This needs the `train` extra."""
