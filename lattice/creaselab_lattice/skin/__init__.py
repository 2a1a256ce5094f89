"""Skins on bones: linear blend skinning, and the spring rig that corrects it."""
