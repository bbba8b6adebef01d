"""Square's conventions on the wire: parameters, errors, paging, idempotency and routing."""
