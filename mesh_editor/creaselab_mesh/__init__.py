"""The face-based mesh. Private: import from `creaselab`."""
