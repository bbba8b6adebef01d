volatile:
  - why: Random, or made from a random value.
    field:
      - customer.invoice_prefix
      - invoice.number
      - credit_note.number
      - "*.client_secret"
      - "*.fingerprint"
      - charge.outcome.risk_score
      - charge.payment_method_details.card.authorization_code
      - charge.payment_method_details.card.network_transaction_id
  - why: A signed link to a page of Stripe's.
    field:
      - charge.receipt_url
      - invoice.hosted_invoice_url
      - invoice.invoice_pdf
      - credit_note.pdf
      - checkout.session.url
      - billing_portal.session.url
      - error.request_log_url
      - payment_intent.next_action.redirect_to_url.url

account:
  - why: The account's name, branding and payout schedule.
    field:
      - invoice.account_name
      - charge.calculated_statement_descriptor
      - checkout.session.branding_settings
      - balance_transaction.available_on
  - why: The payment methods that the account has turned on.
    field:
      - "*.payment_method_configuration_details"
      - payment_intent.payment_method_types
      - setup_intent.payment_method_types
      - checkout.session.payment_method_types
      # The options of every type but `card`.
      - "*.payment_method_options.[!c]*"
      - "*.payment_method_options.c[!a]*"
      - "*.payment_method_options.cashapp"
  - why: How often the account had used the coupon before.
    field: coupon.times_redeemed

gaps:
  - name: no 3D Secure exchange
    route: "* /v1/*_intents*"
    field: "*.next_action.use_stripe_sdk.*"
    why: This is for Stripe.js and a card network's directory server, and the twin has neither.
  - name: no Connect hint
    route: POST /v1/payment_methods/{id}/attach
    field: error.message
    why: For an unknown payment method, Stripe tells a Connect platform to try its connected accounts.
  - name: a balance transaction is there at once
    route: GET /v1/charges/{id}
    field: charge.balance_transaction
    why: Under automatic_async, Stripe posts it some moments after the charge. The twin has it by the next read.
