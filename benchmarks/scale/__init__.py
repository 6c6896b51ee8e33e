"""The product at 100, 1,000 and 10,000 sites. See docs/performance.md."""
