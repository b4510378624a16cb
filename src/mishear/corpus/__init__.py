"""A corpus as every block sees it: aligned pairs, count tables and a bounded sample."""
