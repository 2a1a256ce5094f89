"""The back end that runs the kernels on an NVIDIA GPU."""
