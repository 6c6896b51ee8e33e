"""The background jobs. They hold no state, so any number of workers may run, and any may die."""
