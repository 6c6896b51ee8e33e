"""The outbox, and SMTP."""
