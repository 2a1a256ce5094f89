"""The flat-folded model: where its faces lie, and in which order."""
