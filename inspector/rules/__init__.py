"""The clocks: pure functions of a log, its rulebooks and a moment."""
