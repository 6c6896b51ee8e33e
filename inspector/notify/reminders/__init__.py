"""Reminders of duties: when they are due, who gets them, and their wording."""
