"""Comparing a production case with its rehearsal. Only `loading` and `stored` do I/O."""
