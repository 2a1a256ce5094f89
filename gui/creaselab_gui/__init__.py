"""The home of the Qt views, and the only package that may import Qt. Private."""
