# What recordings of Square's sandbox show.
headers: {Square-Version: "2021-09-15"}
probes:
  - name: a card payment without autocomplete is approved for a week
    evidence: recorded
    steps:
      - post: /v2/payments
        json: &held
          idempotency_key: "${unique}"
          source_id: "cnon:card-nonce-ok"
          amount_money: &money {amount: 123, currency: USD}
          external_details: &check {type: CHECK, source: Bank}
          autocomplete: false
        recorded: "SolidusSquare_Cards_Create/Creates_the_Card_on_square#0"
        expect:
          payment.status: APPROVED
          payment.delay_duration: PT168H
          payment.delay_action: CANCEL
          payment.card_details.status: AUTHORIZED
          payment.card_details.card.last_4: "5858"
          payment.order_id: {type: string}
          payment.receipt_url: {absent: true}
          payment.external_details: {absent: true}
        expect_headers: {square-version: "2021-09-15"}

  - name: a new customer is at version 0
    evidence: recorded
    steps:
      - post: /v2/customers
        json: {given_name: John, email_address: "${unique}@example.com"}
        recorded: "SolidusSquare_Cards_Create/Creates_the_Card_on_square#1"
        expect:
          customer.version: 0
          customer.creation_source: THIRD_PARTY
          customer.preferences.email_unsubscribed: false
          customer.id: {matches: "^[0-9A-Z]{26}$"}
          customer.note: {absent: true}

  - name: a card stored from a payment pays on file
    evidence: recorded
    steps:
      - use: customer
      - {post: /v2/payments, json: *held, save: first}
      - post: /v2/cards
        json: {idempotency_key: "${unique}c", source_id: "${first.payment.id}", card: {customer_id: "${ana.customer.id}"}}
        save: stored
        recorded: "SolidusSquare_Payments_Create/_call/with_token_and_customer_id/creates_a_square_payment_with_the_correct_data#2"
        expect: {card.id: {matches: "^ccof:"}, card.enabled: true, card.bin: "453275", card.billing_address.postal_code: "94103"}
      - post: /v2/payments
        json:
          idempotency_key: "${unique}p"
          source_id: "${stored.card.id}"
          customer_id: "${ana.customer.id}"
          amount_money: *money
          autocomplete: false
        recorded: "SolidusSquare_Payments_Create/_call/with_token_and_customer_id/creates_a_square_payment_with_the_correct_data#3"
        expect:
          payment.card_details.entry_method: ON_FILE
          payment.card_details.cvv_status: CVV_NOT_CHECKED
          payment.card_details.card.fingerprint: "${stored.card.fingerprint}"

  - name: completing a completed payment changes nothing
    evidence: recorded
    steps:
      - post: /v2/payments
        json: &external {idempotency_key: "${unique}", source_id: EXTERNAL, amount_money: *money, external_details: *check}
        save: paid
        recorded: "SolidusSquare_Payments_Capture/_call/captures_a_square_payment#0"
        expect: {payment.status: COMPLETED, payment.receipt_url: {type: string}}
      - post: /v2/payments/${paid.payment.id}/complete
        recorded: "SolidusSquare_Payments_Capture/_call/captures_a_square_payment#1"
        expect: {payment.status: COMPLETED, payment.version_token: "${paid.payment.version_token}"}

  - name: a canceled payment loses its receipt number
    evidence: recorded
    steps:
      - post: /v2/payments
        json: {idempotency_key: "${unique}", source_id: EXTERNAL, amount_money: *money, external_details: *check, autocomplete: false}
        save: held
        recorded: "SolidusSquare_Payments_Void/_call/voids_the_payment#0"
        expect: {payment.status: APPROVED, payment.receipt_number: {length: 4}}
      - post: /v2/payments/${held.payment.id}/cancel
        recorded: "SolidusSquare_Payments_Void/_call/voids_the_payment#1"
        expect: {payment.status: CANCELED, payment.receipt_number: {absent: true}}

  - name: a refund starts pending, with an order of its own
    evidence: recorded
    steps:
      - {post: /v2/payments, json: *external, save: paid, recorded: "SolidusSquare_Refunds_Create/_call/creates_a_refund_with_the_correct_data#0"}
      - post: /v2/refunds
        json: {idempotency_key: "${unique}r", payment_id: "${paid.payment.id}", amount_money: *money}
        recorded: "SolidusSquare_Refunds_Create/_call/creates_a_refund_with_the_correct_data#2"
        expect:
          refund.status: PENDING
          refund.id: {contains: "${paid.payment.id}_"}
          refund.order_id: {not: "${paid.payment.order_id}"}

  - name: an order gets totals, and its customer is not checked
    evidence: recorded
    steps:
      - use: location
      - post: /v2/orders
        json:
          order: &order
            location_id: "${main.location.id}"
            customer_id: nobody
            source: {name: "${unique}"}
            line_items: [{name: Order total, quantity: "1", base_price_money: {amount: 11000, currency: USD}}]
        save: made
        recorded: "SolidusSquare_Orders_Retrieve/_call/returns_the_order_information_from_the_correct_square_order#1"
        expect:
          order.state: OPEN
          order.version: 1
          order.net_amounts.total_money.amount: 11000
          order.total_tax_money.amount: 0
          order.line_items.0.item_type: ITEM
      - get: /v2/orders/${made.order.id}
        recorded: "SolidusSquare_Orders_Retrieve/_call/returns_the_order_information_from_the_correct_square_order#2"
        expect: {order.line_items.0.uid: "${made.order.line_items.0.uid}"}

  - name: a search without hits is an empty object, and a full page has a cursor
    evidence: recorded
    steps:
      - use: location
      - post: /v2/orders/search
        json: &search
          location_ids: ["${main.location.id}"]
          limit: 1
          return_entries: true
          query: {filter: {source_filter: {source_names: ["${unique}"]}}}
        recorded: "SolidusSquare_Orders_Retrieve/_call/returns_the_order_information_from_the_correct_square_order#0"
        expect: {".": {equals: {}}}
      - {post: /v2/orders, json: {order: *order}}
      - post: /v2/orders/search
        json: *search
        within: 60s
        recorded: "SolidusSquare_PaymentSyncService/_call/when_the_order_is_not_in_payment_state/doesn_t_complete_the_order#0"
        expect: {order_entries.*.version: [1], cursor: {type: string}, orders: {absent: true}}

  - name: a customer with an e-mail address is found as reachable
    evidence: recorded
    steps:
      - use: customer
      - post: /v2/customers/search
        json: {limit: 1, query: {filter: {email_address: {fuzzy: "${unique}@example.com"}}}}
        within: 60s
        recorded: "SolidusSquare_PaymentSyncService/_call/when_the_order_is_not_in_payment_state/doesn_t_complete_the_order#2"
        expect: {customers.0.segment_ids.0: {matches: "[.]REACHABLE$"}, cursor: {type: string}}

  - name: a checkout makes an open order
    evidence: recorded
    steps:
      - use: location
      - post: /v2/locations/${main.location.id}/checkouts
        json: {idempotency_key: "${unique}", order: {order: *order}}
        recorded: "SolidusSquare_Api_CheckoutController/_create/when_format_is_json/returns_the_square_URL_where_redirect_the_user#0"
        expect: {checkout.order.state: OPEN, checkout.ask_for_shipping_address: false, checkout.checkout_page_url: {type: string}}
