"""What every route shares: credentials, decoding, errors, paging, idempotency and dispatch."""
