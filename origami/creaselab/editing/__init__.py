"""What the editor does, without Qt. Private."""
