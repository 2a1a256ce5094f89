"""Pictures of folded paper: plain arrays that any view can draw, and a renderer that needs no display."""
