"""A site's corrections, orders, permits, standing and priority."""
