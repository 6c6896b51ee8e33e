"""Requests that may run long. A worker answers them, and a page shows how far it has come."""
