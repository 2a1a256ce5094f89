"""Drawing tools: generators that yield an `Ask`, receive a `Pick`, and return a `Change`."""
