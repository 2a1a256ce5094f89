"""The view of the flat sheet."""
