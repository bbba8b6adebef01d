"""Comparing a production case with its rehearsal. Only `loading` does I/O."""
