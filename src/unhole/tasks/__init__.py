"""Jobs that go beyond filling a given hole: restoring, colourising and extending."""
