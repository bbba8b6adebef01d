"""`greenroom serve`: worlds that stay open on one relay, and the control API that opens and judges them."""
