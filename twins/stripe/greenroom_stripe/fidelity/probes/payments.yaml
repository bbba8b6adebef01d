headers: {Stripe-Version: 2026-03-25.dahlia}
probes:
  - name: a confirmed intent succeeds before it has a balance transaction
    evidence: recorded
    steps:
      - use: paying customer
      - post: /v1/payment_intents
        form: &payment
          amount: 2900
          currency: usd
          customer: ${customer.id}
          payment_method: ${card.id}
          confirm: true
          return_url: https://example.com/back
          expand: [latest_charge]
        save: intent
        recorded: test_stripe_can_create_a_charge#3
        expect:
          status: succeeded
          amount_received: 2900
          capture_method: automatic_async
          client_secret: {matches: "^${intent.id}_secret_"}
          latest_charge.captured: true
          latest_charge.outcome.type: authorized
          latest_charge.balance_transaction: null

  - name: a held payment is captured, and its fee is 2.9% and 30 cents
    evidence: recorded
    steps:
      - use: paying customer
      - post: /v1/payment_intents
        form: {<<: *payment, capture_method: manual}
        save: intent
        recorded: test_stripe_can_capture_an_authorized_charge#3
        expect: {status: requires_capture, amount_capturable: 2900, amount_received: 0, latest_charge.captured: false}
      - post: /v1/payment_intents/${intent.id}/capture
        recorded: test_stripe_can_capture_an_authorized_charge#5
        expect: {status: succeeded, amount_capturable: 0, amount_received: 2900}
      - get: /v1/charges/${intent.latest_charge.id}
        query: {expand: [balance_transaction]}
        within: 30s
        recorded: test_stripe_can_capture_an_authorized_charge#6
        expect:
          amount_captured: 2900
          balance_transaction.fee: 114
          balance_transaction.net: 2786
          balance_transaction.status: pending
          balance_transaction.source: ${intent.latest_charge.id}

  - name: more than is held cannot be captured
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: paying customer
      - {post: /v1/payment_intents, form: {<<: *payment, capture_method: manual}, save: intent}
      - post: /v1/payment_intents/${intent.id}/capture
        form: {amount_to_capture: 2901}
        status: 400
        expect: {error.code: amount_too_large}

  - name: a card that needs authentication leaves the intent waiting
    evidence: recorded
    steps:
      - use: customer
      - {post: /v1/payment_methods/pm_card_authenticationRequired/attach, form: {customer: "${customer.id}"}, save: card}
      - post: /v1/payment_intents
        form: *payment
        recorded: test_stripe_raises_action_required_error_when_SCA_required#14
        expect: {status: requires_action, amount_received: 0, latest_charge: null, next_action: {type: object}}

  - name: an amount of nothing is refused, and not stored
    evidence: recorded
    steps:
      - post: /v1/payment_intents
        form: {amount: 0, currency: usd}
        recorded: test_stripe_handles_exception_when_creating_a_charge#1
        status: 400
        expect: {error.code: parameter_invalid_integer, error.param: amount}
        expect_headers: {Stripe-Should-Retry: {absent: true}}

  - name: the least charge is 50 cents
    evidence: spec
    source: The parameter amount of POST /v1/payment_intents.
    steps:
      - {post: /v1/payment_intents, form: {amount: 49, currency: usd}, status: 400}
      - {post: /v1/payment_intents, form: {amount: 50, currency: usd}, expect: {status: requires_payment_method}}

  - name: yen have no decimals
    evidence: spec
    source: The parameter amount of POST /v1/payment_intents.
    steps:
      - use: paying customer
      - post: /v1/payment_intents
        form: {<<: *payment, amount: 500, currency: jpy}
        expect: {status: succeeded, amount_received: 500, currency: jpy}

  - name: a decline is a 402 that still writes, and its key replays it
    evidence: inferred
    source: Public recordings that are not kept with the tests.
    steps:
      - use: customer
      - post: /v1/payment_intents
        form: &declined
          amount: 2900
          currency: usd
          customer: ${customer.id}
          payment_method: pm_card_visa_chargeDeclinedInsufficientFunds
          confirm: true
          return_url: https://example.com/back
        headers: {Idempotency-Key: "${unique}"}
        save: refusal
        status: 402
        expect:
          error.type: card_error
          error.decline_code: insufficient_funds
          error.payment_intent.status: requires_payment_method
      - post: /v1/payment_intents
        form: *declined
        headers: {Idempotency-Key: "${unique}"}
        status: 402
        expect: {error.charge: "${refusal.error.charge}"}
      - get: /v1/charges
        query: {customer: "${customer.id}"}
        expect: {data.*.id: ["${refusal.error.charge}"], data.0.status: failed, data.0.paid: false}

  - name: a succeeded intent cannot be canceled or confirmed again
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: payment
      - post: /v1/payment_intents/${intent.id}/cancel
        status: 400
        expect: {error.code: payment_intent_unexpected_state, error.payment_intent.id: "${intent.id}"}
      - post: /v1/payment_intents/${intent.id}/confirm
        status: 400
        expect: {error.code: payment_intent_unexpected_state}

  - name: a payment with no invoice has no invoice payment
    evidence: recorded
    steps:
      - use: payment
      - get: /v1/invoice_payments
        query: {payment: {type: payment_intent, payment_intent: "${intent.id}"}, status: paid}
        recorded: test_stripe_can_create_a_charge#4
        expect: {object: list, data: [], has_more: false}

  - name: a charge takes several partial refunds
    evidence: recorded
    steps:
      - use: payment
      - post: /v1/refunds
        form: {charge: "${intent.latest_charge}", amount: 1000}
        save: first
        recorded: test_stripe_performing_multiple_refunds_increments_total_refund_amount#5
        expect:
          status: succeeded
          amount: 1000
          payment_intent: {matches: ^pi_}
          balance_transaction: {matches: ^txn_}
          livemode: {absent: true}
      - post: /v1/refunds
        form: {charge: "${intent.latest_charge}", amount: 500}
        recorded: test_stripe_performing_multiple_refunds_increments_total_refund_amount#6
        expect: {status: succeeded, amount: 500, charge: "${first.charge}", id: {not: "${first.id}"}}

  - name: nothing detects a refund that is repeated with a new key
    evidence: inferred
    source: It follows from partial refunds and from how keys work.
    steps:
      - use: payment
      - {post: /v1/refunds, form: &part {payment_intent: "${intent.id}", amount: 1000}, headers: {Idempotency-Key: "a${unique}"}}
      - {post: /v1/refunds, form: *part, headers: {Idempotency-Key: "a${unique}"}}
      - {post: /v1/refunds, form: *part, headers: {Idempotency-Key: "b${unique}"}}
      - {get: "/v1/charges/${intent.latest_charge}", expect: {amount_refunded: 2000, refunded: false}}

  - name: a refund without an amount takes the rest, and then none is left
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: payment
      - {post: /v1/refunds, form: *part}
      - {post: /v1/refunds, form: {payment_intent: "${intent.id}"}, expect: {amount: 2000}}
      - get: /v1/charges/${intent.latest_charge}
        expect: {status: succeeded, refunded: true, amount_refunded: 3000, refunds: {absent: true}}
      - {post: /v1/refunds, form: *part, status: 400, expect: {error.code: charge_already_refunded}}

  - name: a refund cannot exceed what is left
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: payment
      - {post: /v1/refunds, form: *part}
      - post: /v1/refunds
        form: {payment_intent: "${intent.id}", amount: 2001}
        status: 400
        expect:
          error.code: {absent: true}
          error.param: amount
          error.message: Refund amount ($20.01) is greater than unrefunded amount on charge ($20.00)

  - name: a refund's balance transaction is negative and free
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: payment
      - {post: /v1/refunds, form: *part, save: refund}
      - get: /v1/balance_transactions/${refund.balance_transaction}
        expect: {type: refund, amount: -1000, fee: 0, net: -1000}

  - name: refunds cannot be listed by customer
    evidence: spec
    source: The parameters of GET /v1/refunds.
    steps:
      - use: customer
      - {get: /v1/refunds, query: {customer: "${customer.id}"}, status: 400, expect: {error.param: customer}}

  - name: a charge that was charged back cannot be refunded
    evidence: inferred
    source: The documented test card, and another project's account of its sandbox recordings.
    steps:
      - use: customer
      - {post: /v1/payment_intents, form: {<<: *declined, payment_method: pm_card_createDispute}, save: intent}
      - get: /v1/disputes
        query: {payment_intent: "${intent.id}"}
        within: 1m
        save: disputes
        expect: {data.0.status: needs_response, data.0.amount: 2900, data.0.is_charge_refundable: false}
      - {post: /v1/refunds, form: *part, status: 400, expect: {error.code: charge_disputed}}
      - {post: "/v1/disputes/${disputes.data.0.id}/close", expect: {status: lost}}

  - name: a checkout session starts open and unpaid, for a day
    evidence: recorded
    steps:
      - use: customer
      - use: price
      - post: /v1/checkout/sessions
        form:
          mode: subscription
          customer: ${customer.id}
          line_items: [{price: "${price.id}", quantity: 1}]
          success_url: https://example.com/?id={CHECKOUT_SESSION_ID}
        save: session
        recorded: test_checkout_subscription_session#1
        expect:
          status: open
          payment_status: unpaid
          subscription: null
          payment_intent: null
          success_url: {contains: "{CHECKOUT_SESSION_ID}"}
          expires_at: {min: "${session.created + 86398}", max: "${session.created + 86402}"}

  - name: a checkout session for a setup has its intent at once
    evidence: recorded
    steps:
      - use: customer
      - post: /v1/checkout/sessions
        form: {mode: setup, currency: usd, customer: "${customer.id}", success_url: "https://example.com/"}
        recorded: test_checkout_setup_session#1
        expect: {status: open, payment_status: no_payment_required, setup_intent: {matches: ^seti_}}
