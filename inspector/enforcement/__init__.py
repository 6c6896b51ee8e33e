"""The city's actions."""
