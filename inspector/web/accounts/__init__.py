"""Pages for signing in, accounts and people."""
