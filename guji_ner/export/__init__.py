"""A faster copy of a model for CPUs: the encoder in ONNX, with int8 weights."""
