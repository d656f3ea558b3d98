"""Models in and out: ONNX, and files of parameters."""
