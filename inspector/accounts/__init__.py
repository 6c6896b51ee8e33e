"""User accounts, credentials and sign-in."""
