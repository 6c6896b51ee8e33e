"""One function per rule. Each takes the facts and the rule's values, and yields drafts."""
