"""Pictures and masks for training and evaluation. Nothing here needs PyTorch."""
