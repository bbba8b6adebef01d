"""Records production, read-only, for a comparison with a receipt."""
