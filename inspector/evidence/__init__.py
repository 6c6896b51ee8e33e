"""Evidence packets and backups: writing, verifying and restoring them."""
