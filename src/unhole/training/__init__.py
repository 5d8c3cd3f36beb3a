"""From PyTorch networks to ONNX files, and back. Needs the `train` extra."""
