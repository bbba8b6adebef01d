probes:
  - name: a new customer has no balance and no currency
    evidence: recorded
    steps:
      - post: /v1/customers
        form: {email: "probe-${unique}@example.com"}
        recorded: test_stripe_creates_with_no_card#0
        expect: {object: customer, balance: 0, currency: null, invoice_prefix: {length: 8}, next_invoice_sequence: 1}
