"""Proving and keeping logs: the evidence packet, its check, and backups."""
