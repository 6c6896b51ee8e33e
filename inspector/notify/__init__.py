"""Outgoing messages: the outbox, its delivery, and reminders."""
