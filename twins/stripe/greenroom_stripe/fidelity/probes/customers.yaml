headers: {Stripe-Version: 2026-03-25.dahlia}
probes:
  - name: a new customer has no balance and no currency
    evidence: recorded
    steps:
      - post: /v1/customers
        form: {email: "probe-${unique}@example.com"}
        recorded: test_stripe_creates_with_no_card#0
        expect:
          id: {matches: "^cus_[A-Za-z0-9]{14}$"}
          balance: 0
          currency: null
          delinquent: false
          invoice_prefix: {length: 8}
          next_invoice_sequence: 1
          invoice_settings.default_payment_method: null

  - name: a customer's tax and credit balance can be expanded
    evidence: recorded
    steps:
      - post: /v1/customers
        form: {expand: [tax, invoice_credit_balance]}
        recorded: test_stripe_handles_coupons#0
        expect: {tax.automatic_tax: unrecognized_location, invoice_credit_balance: {}}

  - name: metadata merges, and an empty value removes
    evidence: spec
    source: The parameter metadata of POST /v1/customers/{customer}.
    steps:
      - {post: /v1/customers, form: {metadata: {a: 1, b: 2}}, save: customer}
      - post: /v1/customers/${customer.id}
        form: {metadata: {a: "", c: 3}}
        expect: {metadata: {equals: {b: "2", c: "3"}}}
      - {post: "/v1/customers/${customer.id}", form: {metadata: ""}, expect: {metadata: {}}}

  - name: a metadata key has at most 40 characters
    evidence: docs
    source: Stripe's documentation of metadata.
    steps:
      - {post: /v1/customers, form: {metadata: {kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk: fits}}}
      - {post: /v1/customers, form: {metadata: {kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk: long}}, status: 400}

  - name: the email filter minds letter case
    evidence: spec
    source: The parameter email of GET /v1/customers.
    steps:
      - use: customer
      - {get: /v1/customers, query: {email: "${customer.email}"}, expect: {data.*.id: ["${customer.id}"]}}
      - {get: /v1/customers, query: {email: "PROBE-${unique}@example.com"}, expect: {data: []}}

  - name: a deleted customer reads as a stub
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: customer
      - {delete: "/v1/customers/${customer.id}", expect: {deleted: true}}
      - get: /v1/customers/${customer.id}
        expect: {id: "${customer.id}", deleted: true, email: {absent: true}}
      - {get: /v1/customers, query: {email: "${customer.email}"}, expect: {data: []}}

  - name: deleting a customer cancels its subscriptions
    evidence: spec
    source: The description of DELETE /v1/customers/{customer}.
    steps:
      - use: subscription
      - delete: /v1/customers/${customer.id}
      - {get: "/v1/subscriptions/${subscription.id}", within: 30s, expect: {status: canceled}}

  - name: balance transactions add to the balance
    evidence: spec
    source: The schema customer_balance_transaction.
    steps:
      - use: customer
      - post: /v1/customers/${customer.id}/balance_transactions
        form: {amount: -500, currency: usd}
        expect: {type: adjustment, ending_balance: -500}
      - post: /v1/customers/${customer.id}/balance_transactions
        form: {amount: -200, currency: usd}
        expect: {ending_balance: -700}
      - {get: "/v1/customers/${customer.id}", expect: {balance: -700}}

  - name: attaching a test card makes a new payment method
    evidence: recorded
    steps:
      - {post: /v1/customers, save: customer, recorded: "test_stripe_can_create_a_charge#0"}
      - post: /v1/payment_methods/pm_card_visa/attach
        form: {customer: "${customer.id}"}
        save: card
        recorded: test_stripe_can_create_a_charge#1
        expect:
          id: {matches: "^pm_[A-Za-z0-9]{24}$"}
          customer: ${customer.id}
          card.brand: visa
          card.last4: "4242"
          card.funding: credit
      - post: /v1/customers/${customer.id}
        form: {invoice_settings: {default_payment_method: "${card.id}"}}
        recorded: test_stripe_can_create_a_charge#2
        expect: {invoice_settings.default_payment_method: "${card.id}"}

  - name: a declining card is refused already when it is attached
    evidence: recorded
    steps:
      - use: customer
      - post: /v1/payment_methods/pm_card_chargeDeclined/attach
        form: {customer: "${customer.id}"}
        recorded: test_stripe_handles_card_declined#1
        status: 402
        expect: {error.type: card_error, error.code: card_declined, error.decline_code: generic_decline, error.param: ""}
        expect_headers: {Stripe-Should-Retry: "false"}

  - name: an unknown payment method is a 404 that names its parameter
    evidence: recorded
    steps:
      - use: customer
      - post: /v1/payment_methods/abcd/attach
        form: {customer: "${customer.id}"}
        recorded: test_stripe_handles_exception_when_updating_a_card#1
        status: 404
        expect:
          error.code: resource_missing
          error.param: payment_method
          error.message: {matches: "^No such PaymentMethod: 'abcd'"}
        expect_headers: {Stripe-Should-Retry: {absent: true}}

  - name: a card of one customer cannot be attached to another
    evidence: inferred
    source: Public recordings that are not kept with the tests.
    steps:
      - use: paying customer
      - {post: /v1/customers, save: other}
      - post: /v1/payment_methods/${card.id}/attach
        form: {customer: "${other.id}"}
        status: 400
        expect: {error.message: {contains: already been attached}}

  - name: a detached card cannot be attached again
    evidence: spec
    source: The description of POST /v1/payment_methods/{payment_method}/detach.
    steps:
      - use: paying customer
      - {post: "/v1/payment_methods/${card.id}/detach", expect: {customer: null}}
      - {post: "/v1/payment_methods/${card.id}/attach", form: {customer: "${customer.id}"}, status: 400}

  - name: a SEPA debit method shows the end of its IBAN
    evidence: recorded
    steps:
      - post: /v1/payment_methods
        form:
          type: sepa_debit
          sepa_debit: {iban: DK5000400440116243}
          billing_details: {name: Greenroom probe, email: probe@example.com}
        recorded: test_stripe_saves_sepa_debit#0
        expect: {type: sepa_debit, customer: null, sepa_debit.country: DK, sepa_debit.last4: "6243"}

  - name: a setup intent waits for a payment method
    evidence: recorded
    steps:
      - {post: /v1/customers, save: customer, recorded: "test_stripe_can_create_setup_intent#0"}
      - post: /v1/setup_intents
        form: {customer: "${customer.id}", usage: off_session}
        save: setup
        recorded: test_stripe_can_create_setup_intent#1
        expect:
          status: requires_payment_method
          customer: ${customer.id}
          client_secret: {matches: "^${setup.id}_secret_"}

  - name: a confirmed setup intent attaches its card
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: customer
      - post: /v1/setup_intents
        form: {customer: "${customer.id}", payment_method: pm_card_visa, confirm: true, return_url: "https://example.com/"}
        save: setup
        expect: {status: succeeded}
      - {get: "/v1/payment_methods/${setup.payment_method}", expect: {customer: "${customer.id}"}}
      - post: /v1/setup_intents/${setup.id}/confirm
        status: 400
        expect: {error.code: setup_intent_unexpected_state}

  - name: a portal session has a configuration and a link
    evidence: recorded
    steps:
      - {post: /v1/customers, save: customer, recorded: "test_billing_portal_session#0"}
      - post: /v1/billing_portal/sessions
        form: {customer: "${customer.id}", return_url: "https://example.com/back"}
        recorded: test_billing_portal_session#1
        expect: {id: {matches: ^bps_}, configuration: {matches: ^bpc_}, customer: "${customer.id}", url: {type: string}}
