"""A protein language model's view of the sequences: ESM-2, run on ONNX Runtime."""
