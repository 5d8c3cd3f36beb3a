"""One job over a whole folder, on this machine or on a Ray cluster."""
