"""Kernel source and the devices that run it. Private: import from `creaselab`."""
