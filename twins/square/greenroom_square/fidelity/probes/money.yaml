setups:
  location:
    - {get: /v2/locations/main, save: main}
  customer:
    - {post: /v2/customers, json: {given_name: Ana, email_address: "${unique}@example.com"}, save: ana}
  payment:
    - post: /v2/payments
      json: &pay {idempotency_key: "${unique}", source_id: "cnon:card-nonce-ok", amount_money: &money {amount: 1000, currency: USD}}
      save: paid
  order:
    - {get: /v2/locations/main, save: main}
    - post: /v2/orders
      json: {order: {location_id: "${main.location.id}", line_items: [{name: Tea, quantity: "1", base_price_money: *money}]}}
      save: made
  gift card:
    - {get: /v2/locations/main, save: main}
    - post: /v2/gift-cards
      json: {idempotency_key: "${unique}", location_id: "${main.location.id}", gift_card: {type: DIGITAL}}
      save: new
probes:
  - name: a call without a token is unauthorized
    evidence: inferred
    source: An integrator's quote of the error
    steps:
      - get: /v2/locations
        headers: {Authorization: ""}
        status: 401
        expect: {errors.0.category: AUTHENTICATION_ERROR, errors.0.code: UNAUTHORIZED}

  - name: a key repeats its first answer and refuses another request
    evidence: inferred
    source: Integrators' quotes of the page on idempotency
    steps:
      - use: payment
      - {post: /v2/payments, json: *pay, expect: {payment.id: "${paid.payment.id}"}}
      - post: /v2/payments
        json: {idempotency_key: "${unique}", source_id: "cnon:card-nonce-ok", amount_money: {amount: 999, currency: USD}}
        status: 400
        expect: {errors.0.code: IDEMPOTENCY_KEY_REUSED}

  - name: a decline shows a failed payment and uses up its key
    evidence: inferred
    source: Integrators' accounts of the sandbox's test values
    steps:
      - post: /v2/payments
        json: {idempotency_key: "${unique}", source_id: "cnon:card-nonce-declined", amount_money: *money}
        status: 400
        expect: {errors.0.category: PAYMENT_METHOD_ERROR, errors.0.code: GENERIC_DECLINE, payment.status: FAILED}
      - {post: /v2/payments, json: *pay, status: 400, expect: {errors.0.code: IDEMPOTENCY_KEY_REUSED}}

  - name: a nonce that declines cannot be stored
    evidence: inferred
    source: Integrators' accounts of the sandbox's test values
    steps:
      - use: customer
      - post: /v2/cards
        json: {idempotency_key: "${unique}", source_id: "cnon:card-nonce-declined", card: {customer_id: "${ana.customer.id}"}}
        status: 400
        expect: {errors.0.code: INVALID_CARD_DATA}

  - name: canceling by a key that made no payment succeeds
    evidence: spec
    source: CancelPaymentByIdempotencyKey
    steps:
      - {post: /v2/payments/cancel, json: {idempotency_key: "${unique}"}, expect: {errors: {absent: true}}}

  - name: a refund completes and shows on its payment
    evidence: spec
    source: PaymentRefund.status, Payment.refunded_money and Payment.refund_ids
    steps:
      - use: payment
      - post: /v2/refunds
        json: {idempotency_key: "${unique}r", payment_id: "${paid.payment.id}", amount_money: {amount: 400, currency: USD}}
        save: back
      - {get: "/v2/refunds/${back.refund.id}", within: 60s, expect: {refund.status: COMPLETED}}
      - get: /v2/payments/${paid.payment.id}
        expect: {payment.refunded_money.amount: 400, payment.refund_ids: ["${back.refund.id}"]}

  - name: no more is refunded than was taken
    evidence: docs
    source: Refund payments; the code is from the spec's ErrorCode
    steps:
      - use: payment
      - post: /v2/refunds
        json: {idempotency_key: "${unique}r", payment_id: "${paid.payment.id}", amount_money: {amount: 1001, currency: USD}}
        status: 400
        expect: {errors.0.code: REFUND_AMOUNT_INVALID}

  - name: a completed card payment has a processing fee
    evidence: spec
    source: Payment.processing_fee
    gap: The twin charges no fees.
    steps:
      - use: payment
      - {get: "/v2/payments/${paid.payment.id}", within: 30s, expect: {payment.processing_fee: {type: list}}}

  - name: a payment must match its order's total
    evidence: inferred
    source: An integrator's quote of the error
    steps:
      - use: order
      - post: /v2/payments
        json:
          idempotency_key: "${unique}"
          source_id: "cnon:card-nonce-ok"
          order_id: "${made.order.id}"
          amount_money: {amount: 999, currency: USD}
        status: 400
        expect: {errors.0.detail: The payment total does not match the order total.}

  - name: a canceled order is frozen
    evidence: spec
    source: UpdateOrder
    steps:
      - use: order
      - {put: "/v2/orders/${made.order.id}", json: {order: {version: 1, state: CANCELED}}, expect: {order.version: 2}}
      - {put: "/v2/orders/${made.order.id}", json: {order: {version: 2, reference_id: late}}, status: 400}

  - name: a draft invoice cannot be canceled, and deleting it cancels its order
    evidence: spec
    source: CancelInvoice and DeleteInvoice
    steps:
      - use: order
      - post: /v2/invoices
        json:
          invoice:
            order_id: "${made.order.id}"
            payment_requests: [{request_type: BALANCE, due_date: "2099-01-01"}]
            delivery_method: SHARE_MANUALLY
            accepted_payment_methods: {card: true}
        save: draft
        expect: {invoice.status: DRAFT, invoice.version: 0, invoice.public_url: {absent: true}}
      - {post: "/v2/invoices/${draft.invoice.id}/cancel", json: {version: 0}, status: 400}
      - delete: /v2/invoices/${draft.invoice.id}
      - {get: "/v2/orders/${made.order.id}", expect: {order.state: CANCELED}}

  - name: a gift card is pending and empty until it is activated
    evidence: spec
    source: CreateGiftCard and GiftCardActivityActivate
    steps:
      - use: gift card
      - get: /v2/gift-cards/${new.gift_card.id}
        expect: {gift_card.state: PENDING, gift_card.balance_money.amount: 0, gift_card.gan: {length: 16}}
      - post: /v2/gift-cards/activities
        json:
          idempotency_key: "${unique}a"
          gift_card_activity:
            type: ACTIVATE
            location_id: "${main.location.id}"
            gift_card_id: "${new.gift_card.id}"
            activate_activity_details: {amount_money: *money, buyer_payment_instrument_ids: ["${unique}"]}
        expect: {gift_card_activity.gift_card_balance_money.amount: 1000}

  - name: an amount alone does not activate a gift card
    evidence: inferred
    source: An integrator's quote of the error
    steps:
      - use: gift card
      - post: /v2/gift-cards/activities
        json:
          idempotency_key: "${unique}a"
          gift_card_activity:
            type: ACTIVATE
            location_id: "${main.location.id}"
            gift_card_id: "${new.gift_card.id}"
            activate_activity_details: {amount_money: *money}
        status: 400
        expect: {errors.0.detail: {contains: Provide either order_id and line_item_uid}}

  - name: null clears a customer's field
    evidence: spec
    source: UpdateCustomer
    steps:
      - use: customer
      - put: /v2/customers/${ana.customer.id}
        json: {email_address: null}
        expect: {customer.email_address: {absent: true}, customer.given_name: Ana}

  - name: a page of customers holds at most 100
    evidence: spec
    source: ListCustomers
    steps:
      - {get: /v2/customers, query: {limit: 101}, status: 400, expect: {errors.0.code: VALUE_TOO_HIGH}}
