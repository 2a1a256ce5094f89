"""Folding a sheet: fold it soft, then stiffen it. One module for each solver."""
