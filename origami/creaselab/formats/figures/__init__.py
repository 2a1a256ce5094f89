"""Writes a rigged mesh that has been posed."""
