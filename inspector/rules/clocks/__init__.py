"""One function per rule. Each takes the site state and the rule, and yields duty drafts."""
