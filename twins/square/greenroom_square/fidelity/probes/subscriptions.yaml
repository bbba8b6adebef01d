# Square never deletes a variation that was subscribed to, so these would leave a plan behind in a real account.
setups:
  member:
    - {get: /v2/locations/main, save: main}
    - {post: /v2/customers, json: {given_name: Ana, email_address: "${unique}@example.com"}, save: ana}
    - post: /v2/cards
      json: {idempotency_key: "${unique}c", source_id: "cnon:card-nonce-ok", card: {customer_id: "${ana.customer.id}"}}
      save: stored
    - post: /v2/catalog/object
      json:
        idempotency_key: "${unique}o"
        object:
          type: SUBSCRIPTION_PLAN
          id: "#plan"
          subscription_plan_data:
            name: Club
            subscription_plan_variations:
              - type: SUBSCRIPTION_PLAN_VARIATION
                id: "#monthly"
                subscription_plan_variation_data:
                  name: Monthly
                  phases: [{cadence: MONTHLY, pricing: {type: STATIC, price_money: {amount: 1000, currency: USD}}}]
      save: plan
    - post: /v2/subscriptions
      json:
        location_id: "${main.location.id}"
        customer_id: "${ana.customer.id}"
        card_id: "${stored.card.id}"
        plan_variation_id: "${plan.catalog_object.subscription_plan_data.subscription_plan_variations.0.id}"
      save: new
probes:
  - name: a subscription with a card is charged each period
    evidence: spec
    source: CreateSubscription and Subscription.invoice_ids
    live: false
    steps:
      - use: member
      - advance: 32d
      - {get: "/v2/subscriptions/${new.subscription.id}", save: renewed, expect: {subscription.invoice_ids: {length: 2}}}
      - get: /v2/invoices/${renewed.subscription.invoice_ids.0}
        expect: {invoice.status: PAID, invoice.subscription_id: "${new.subscription.id}"}

  - name: a canceled subscription stays active until its period ends
    evidence: spec
    source: CancelSubscription
    live: false
    steps:
      - use: member
      - &cancel
        post: /v2/subscriptions/${new.subscription.id}/cancel
        expect: {subscription.status: ACTIVE, subscription.canceled_date: {type: string}}
      - advance: 32d
      - get: /v2/subscriptions/${new.subscription.id}
        expect: {subscription.status: CANCELED, subscription.invoice_ids: {length: 1}}

  - name: a second cancel is refused
    evidence: inferred
    source: An integrator's quote of the error
    live: false
    steps:
      - use: member
      - *cancel
      - post: /v2/subscriptions/${new.subscription.id}/cancel
        status: 400
        expect: {errors.0.code: BAD_REQUEST, errors.0.detail: {contains: already has a pending cancel date of}}

  - name: clearing canceled_date undoes a cancellation
    evidence: spec
    source: Subscription.canceled_date
    live: false
    steps:
      - use: member
      - *cancel
      - put: /v2/subscriptions/${new.subscription.id}
        json: {subscription: {canceled_date: null}}
        expect: {subscription.canceled_date: {absent: true}}

  - name: a pause is scheduled, and shown only to those who ask
    evidence: spec
    source: PauseSubscription and RetrieveSubscription
    live: false
    steps:
      - use: member
      - post: /v2/subscriptions/${new.subscription.id}/pause
        json: {pause_cycle_duration: 1}
        expect: {subscription.status: ACTIVE, actions.*.type: [PAUSE, RESUME]}
      - {get: "/v2/subscriptions/${new.subscription.id}", expect: {subscription.actions: {absent: true}}}
      - {get: "/v2/subscriptions/${new.subscription.id}", query: {include: actions}, expect: {subscription.actions: {length: 2}}}

  - name: a plan that was subscribed to cannot be deleted
    evidence: inferred
    source: An integrator's account of the sandbox
    live: false
    steps:
      - use: member
      - {delete: "/v2/catalog/object/${new.subscription.plan_variation_id}", status: 400}

  - name: the first invoice is paid some seconds after the subscription is made
    evidence: inferred
    source: An integrator's account of the sandbox
    gap: The twin charges within the call, so that a run cannot end before the charge is on record.
    live: false
    steps:
      - use: member
      - {get: "/v2/invoices/${new.subscription.invoice_ids.0}", expect: {invoice.status: {not: PAID}}}
