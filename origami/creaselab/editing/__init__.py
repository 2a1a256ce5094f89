"""What the editor does, without Qt. Private for now."""
