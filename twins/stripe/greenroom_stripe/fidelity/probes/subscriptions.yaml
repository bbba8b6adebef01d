headers: {Stripe-Version: 2026-03-25.dahlia}
probes:
  - name: a subscription's first invoice is paid within the call
    evidence: recorded
    steps:
      - use: paying customer
      - use: price
      - post: /v1/subscriptions
        form: &subscribe {customer: "${customer.id}", items: [{price: "${price.id}"}], expand: [latest_invoice.payments]}
        save: subscription
        recorded: test_stripe_can_create_a_subscription#3
        expect:
          status: active
          billing_mode.type: flexible
          current_period_end: {absent: true}
          items.data.0.current_period_start: ${subscription.billing_cycle_anchor}
          latest_invoice.status: paid
          latest_invoice.billing_reason: subscription_create
          latest_invoice.amount_paid: 2500
          latest_invoice.number: {matches: -0001$}
          latest_invoice.parent.subscription_details.subscription: ${subscription.id}
          latest_invoice.lines.data.0.description: {matches: '^1 .*\(at \$25\.00 / month\)$'}

  - name: a subscription's payment leads to its invoice
    evidence: recorded
    steps:
      - use: paying customer
      - use: price
      - {post: /v1/subscriptions, form: *subscribe, save: made, recorded: "test_stripe_can_create_a_subscription#3"}
      - get: /v1/payment_intents/${made.latest_invoice.payments.data.0.payment.payment_intent}
        save: intent
        recorded: test_stripe_can_create_a_subscription#4
        expect: {status: succeeded, description: Subscription creation, invoice: {absent: true}}
      - get: /v1/invoice_payments
        query: {payment: {type: payment_intent, payment_intent: "${intent.id}"}, status: paid}
        recorded: test_stripe_can_create_a_subscription#6
        expect: {data.*.invoice: ["${made.latest_invoice.id}"], data.0.is_default: true, data.0.amount_paid: 2500}

  - name: a subscription needs a way to pay
    evidence: recorded
    steps:
      - use: customer
      - use: price
      - post: /v1/subscriptions
        form: *subscribe
        recorded: test_stripe_fails_when_subscribing_with_no_payment_method#1
        status: 400
        expect: {error.code: resource_missing, error.param: {absent: true}, error.message: {contains: no attached payment}}
        expect_headers: {Stripe-Should-Retry: "false"}

  - name: an unknown price in a parameter is a 400
    evidence: recorded
    steps:
      - use: customer
      - post: /v1/subscriptions
        form: {customer: "${customer.id}", items: [{price: invalid}]}
        recorded: test_stripe_handles_exception_when_creating_a_subscription#1
        status: 400
        expect: {error.code: resource_missing, error.param: "items[0][price]"}

  - name: a card that needs authentication leaves a subscription incomplete
    evidence: recorded
    steps:
      - use: customer
      - {post: /v1/payment_methods/pm_card_authenticationRequired/attach, form: {customer: "${customer.id}"}, save: card}
      - use: default card
      - use: price
      - post: /v1/subscriptions
        form: *subscribe
        recorded: test_stripe_fails_when_subscribing_with_SCA_card#17
        expect:
          status: incomplete
          latest_invoice.status: open
          latest_invoice.attempted: true
          latest_invoice.attempt_count: 0

  - name: a declined first payment is a 200, unless an error is asked for
    evidence: spec
    source: stripe-python's description of the parameter payment_behavior.
    steps:
      - use: customer
      - use: failing card
      - use: price
      - {post: /v1/subscriptions, form: {<<: *subscribe, payment_behavior: error_if_incomplete}, status: 402}
      - {get: /v1/subscriptions, query: {customer: "${customer.id}"}, expect: {data: []}}
      - {post: /v1/subscriptions, form: *subscribe, expect: {status: incomplete}}

  - name: an incomplete subscription expires after 23 hours
    evidence: spec
    source: The field status of the schema subscription.
    live: false
    steps:
      - use: customer
      - use: failing card
      - use: price
      - {post: /v1/subscriptions, form: *subscribe, save: subscription}
      - advance: 24h
      - get: /v1/subscriptions/${subscription.id}
        query: {expand: [latest_invoice]}
        expect: {status: incomplete_expired, latest_invoice.status: void}

  - name: a trial has a paid invoice of nothing, and anchors at its end
    evidence: recorded
    steps:
      - use: paying customer
      - use: price
      - post: /v1/subscriptions
        form: {<<: *subscribe, trial_period_days: 14}
        save: trial
        recorded: test_cancel_now_when_on_trial#3
        expect:
          status: trialing
          trial_end: ${trial.trial_start + 1209600}
          billing_cycle_anchor: ${trial.trial_end}
          items.data.0.current_period_end: ${trial.trial_end}
          latest_invoice.status: paid
          latest_invoice.total: 0
          latest_invoice.lines.data.0.description: {matches: ^Free trial for 1}
      - delete: /v1/subscriptions/${trial.id}
        recorded: test_cancel_now_when_on_trial#4
        expect: {status: canceled, trial_end: "${trial.trial_end}", ended_at: {type: number}}

  - name: a quantity multiplies the price
    evidence: recorded
    steps:
      - use: paying customer
      - use: price
      - post: /v1/subscriptions
        form: {<<: *subscribe, items: [{price: "${price.id}", quantity: 10}]}
        recorded: test_stripe_allows_subscription_quantities#3
        expect: {items.data.0.quantity: 10, latest_invoice.total: 25000}

  - name: a coupon lowers the total and not the subtotal
    evidence: recorded
    steps:
      - use: paying customer
      - use: price
      - {post: /v1/coupons, form: {percent_off: 10, duration: forever}, save: coupon}
      - post: /v1/subscriptions
        form: {<<: *subscribe, discounts: [{coupon: "${coupon.id}"}]}
        recorded: test_stripe_handles_coupons#3
        expect:
          discounts: {length: 1}
          latest_invoice.subtotal: 2500
          latest_invoice.total: 2250
          latest_invoice.total_discount_amounts.*.amount: [250]

  - name: a scheduled cancellation sets canceled_at at once, and can be overtaken
    evidence: recorded
    steps:
      - use: subscription
      - post: /v1/subscriptions/${subscription.id}
        form: {cancel_at_period_end: true}
        save: ending
        recorded: test_cancel_now_when_scheduled_for_cancellation#8
        expect:
          status: active
          cancel_at: ${ending.items.data.0.current_period_end}
          canceled_at: {type: number}
          ended_at: null
          cancellation_details.reason: cancellation_requested
      - delete: /v1/subscriptions/${subscription.id}
        recorded: test_cancel_now_when_scheduled_for_cancellation#9
        expect:
          status: canceled
          cancel_at: null
          cancel_at_period_end: false
          canceled_at: ${ending.canceled_at}
          items.data.0.current_period_end: ${ending.cancel_at}

  - name: a scheduled cancellation can be undone
    evidence: recorded
    steps:
      - use: subscription
      - {post: "/v1/subscriptions/${subscription.id}", form: {cancel_at_period_end: true}}
      - post: /v1/subscriptions/${subscription.id}
        form: {cancel_at_period_end: false}
        recorded: test_stripe_resume_on_grace_period#9
        expect: {status: active, cancel_at: null, canceled_at: null, cancellation_details.reason: null}

  - name: a scheduled cancellation ends the subscription with its period
    evidence: docs
    source: Stripe's documentation of canceling subscriptions.
    live: false
    steps:
      - use: subscription
      - {post: "/v1/subscriptions/${subscription.id}", form: {cancel_at_period_end: true}, save: ending}
      - advance: 32d
      - {get: "/v1/subscriptions/${subscription.id}", expect: {status: canceled, ended_at: "${ending.cancel_at}"}}
      - {get: /v1/invoices, query: {customer: "${customer.id}"}, expect: {data: {length: 1}}}

  - name: a canceled subscription cannot be canceled or changed again
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: subscription
      - delete: /v1/subscriptions/${subscription.id}
      - {delete: "/v1/subscriptions/${subscription.id}", status: 404, expect: {error.code: resource_missing}}
      - post: /v1/subscriptions/${subscription.id}
        form: {cancel_at_period_end: true}
        status: 400
        expect: {error.code: invalid_canceled_subscription_fields}
      - {post: "/v1/subscriptions/${subscription.id}", form: {metadata: {why: probe}}, expect: {metadata.why: probe}}

  - name: lists leave out canceled subscriptions
    evidence: spec
    source: The parameter status of GET /v1/subscriptions.
    steps:
      - use: subscription
      - delete: /v1/subscriptions/${subscription.id}
      - {get: /v1/subscriptions, query: {customer: "${customer.id}"}, expect: {data: []}}
      - {get: /v1/subscriptions, query: {customer: "${customer.id}", status: all}, expect: {data.*.status: [canceled]}}

  - name: pausing collection does not change the status
    evidence: recorded
    steps:
      - use: subscription
      - post: /v1/subscriptions/${subscription.id}
        form: {pause_collection: {behavior: void}}
        recorded: test_stripe_can_pause_and_resume_a_subscription#8
        expect: {status: active, pause_collection.behavior: void}
      - post: /v1/subscriptions/${subscription.id}
        form: {pause_collection: ""}
        recorded: test_stripe_can_pause_and_resume_a_subscription#9
        expect: {status: active, pause_collection: null}

  - name: a swap to a yearly price credits the month and bills the year
    evidence: recorded
    steps:
      - use: subscription
      - post: /v1/prices
        form: {product: "${product.id}", currency: usd, unit_amount: 25000, recurring: {interval: year}}
        save: yearly
      - post: /v1/subscriptions/${subscription.id}
        form:
          items: [{id: "${subscription.items.data.0.id}", price: "${yearly.id}"}]
          proration_behavior: always_invoice
          expand: [latest_invoice]
        recorded: test_stripe_can_swap_a_subscription#8
        expect:
          items.data: {length: 1}
          latest_invoice.billing_reason: subscription_update
          latest_invoice.amount_paid: 22500
          latest_invoice.lines.data.*.amount: [-2500, 25000]
          latest_invoice.lines.data.0.description: {matches: '^Unused time on .+ after \d+ \w{3} \d{4}$'}

  - name: an item's quantity changes without moving its period
    evidence: recorded
    steps:
      - use: paying customer
      - use: price
      - {post: /v1/subscriptions, form: *subscribe, save: made, recorded: "test_stripe_change_subscription_quantity#3"}
      - post: /v1/subscription_items/${made.items.data.0.id}
        form: {quantity: 5}
        recorded: test_stripe_change_subscription_quantity#8
        expect: {quantity: 5, subscription: "${made.id}", current_period_end: "${made.items.data.0.current_period_end}"}

  - name: a renewal is a draft for an hour, and is then paid
    evidence: docs
    source: Stripe's documentation of a subscription's invoices.
    live: false
    seed: {clock: "2026-04-01T12:00:00Z"}
    steps:
      - use: subscription
      - advance: 30d
      - advance: 30m
      - get: /v1/invoices
        query: {subscription: "${subscription.id}"}
        expect: {data.*.status: [draft, paid], data.0.billing_reason: subscription_cycle}
      - advance: 1h
      - {get: /v1/invoices, query: {subscription: "${subscription.id}"}, expect: {data.*.status: [paid, paid]}}

  - name: a failed renewal makes the subscription past due
    evidence: spec
    source: The field status of the schema subscription.
    live: false
    seed: {clock: "2026-04-01T12:00:00Z"}
    steps:
      - use: subscription
      - use: failing card
      - advance: 30d
      - advance: 2h
      - get: /v1/subscriptions/${subscription.id}
        query: {expand: [latest_invoice, customer]}
        expect: {status: past_due, latest_invoice.status: open, latest_invoice.attempt_count: 1, customer.delinquent: true}

  - name: a test clock only goes forward, and gets there later
    evidence: spec
    source: POST /v1/test_helpers/test_clocks/{test_clock}/advance.
    steps:
      - {post: /v1/test_helpers/test_clocks, form: {frozen_time: "${now}"}, save: clock, expect: {status: ready}}
      - post: /v1/test_helpers/test_clocks/${clock.id}/advance
        form: {frozen_time: "${clock.frozen_time - 60}"}
        status: 400
      - post: /v1/test_helpers/test_clocks/${clock.id}/advance
        form: {frozen_time: "${clock.frozen_time + 3600}"}
        expect: {status: advancing}
      - get: /v1/test_helpers/test_clocks/${clock.id}
        within: 1m
        expect: {status: ready, frozen_time: "${clock.frozen_time + 3600}"}

  - name: the 2025-02 version keeps the period and the payment in their old places
    evidence: spec
    source: The types of stripe-python 11.6.
    steps:
      - use: subscription
      - get: /v1/subscriptions/${subscription.id}
        query: {expand: [latest_invoice]}
        headers: {Stripe-Version: 2025-02-24.acacia}
        expect:
          current_period_end: ${subscription.items.data.0.current_period_end}
          latest_invoice.subscription: ${subscription.id}
          latest_invoice.paid: true
          latest_invoice.payment_intent: {matches: ^pi_}

  - name: a price's amount cannot change
    evidence: spec
    source: The parameters of POST /v1/prices/{price}.
    steps:
      - use: price
      - {post: "/v1/prices/${price.id}", form: {unit_amount: 1}, status: 400, expect: {error.param: unit_amount}}

  - name: a product with a price cannot be deleted
    evidence: spec
    source: The description of DELETE /v1/products/{id}.
    steps:
      - use: price
      - {delete: "/v1/products/${product.id}", status: 400}
