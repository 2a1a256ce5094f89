"""One builder for each energy. Its physics is in creaselab_kernels/source/terms."""
