"""Recording, arranging and playing a model's steps, without the window."""
