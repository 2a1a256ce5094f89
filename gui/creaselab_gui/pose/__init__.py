"""The pose view: bones on the folded model, or on a rigged mesh."""
