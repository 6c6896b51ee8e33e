"""The server's health and status."""
