"""Run networks with ONNX Runtime. This module itself imports nothing heavy."""

from pathlib import Path

WEIGHTS = Path(__file__).parent.parent / "weights"
