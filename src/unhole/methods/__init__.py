"""Ways to fill one window. They know nothing of files, types, alpha, cropping or pasting."""
