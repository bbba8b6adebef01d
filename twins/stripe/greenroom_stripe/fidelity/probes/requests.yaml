headers: {Stripe-Version: 2026-03-25.dahlia}
probes:
  - name: a wrong key gets 401 with no code and no request id
    evidence: recorded
    steps:
      - get: /v1/invoice_payments
        headers: {Authorization: Bearer sk_test_wrong}
        recorded: test_a_charge_is_created#0
        status: 401
        expect:
          error.type: invalid_request_error
          error.code: {absent: true}
          error.message: {matches: "^Invalid API Key provided: sk_test_"}
        expect_headers: {Request-Id: {absent: true}}

  - name: no key gets 401
    evidence: inferred
    source: The error as public bug reports quote it.
    steps:
      - get: /v1/customers
        headers: {Authorization: ""}
        status: 401
        expect: {error.message: {matches: ^You did not provide an API key}}

  - name: an executed POST names its request and its key
    evidence: recorded
    steps:
      - post: /v1/customers
        headers: {Idempotency-Key: "${unique}"}
        save_headers: first
        recorded: test_checkout_payment_session#0
        expect_headers:
          Request-Id: {matches: "^req_[A-Za-z0-9]{14}$"}
          Original-Request: ${first.request-id}
          Idempotency-Key: {type: string}
          Stripe-Should-Retry: "false"
          Stripe-Version: 2026-03-25.dahlia

  - name: a repeated key returns the first answer
    evidence: docs
    source: Stripe's documentation of idempotent requests.
    steps:
      - {post: /v1/customers, form: {name: Once}, headers: {Idempotency-Key: "${unique}"}, save: first}
      - {post: "/v1/customers/${first.id}", form: {name: Changed}}
      - {post: /v1/customers, form: {name: Once}, headers: {Idempotency-Key: "${unique}"}, expect: {.: "${first}"}}

  - name: a replayed answer says so in its headers
    evidence: inferred
    source: General knowledge of the replay's headers.
    steps:
      - {post: /v1/customers, headers: {Idempotency-Key: "${unique}"}, save_headers: first}
      - post: /v1/customers
        headers: {Idempotency-Key: "${unique}"}
        expect_headers:
          Idempotent-Replayed: "true"
          Original-Request: ${first.request-id}
          Request-Id: {not: "${first.request-id}"}

  - name: a key with other parameters is refused
    evidence: docs
    source: Stripe's documentation of idempotent requests.
    steps:
      - {post: /v1/customers, form: {name: One}, headers: {Idempotency-Key: "${unique}"}}
      - post: /v1/customers
        form: {name: Two}
        headers: {Idempotency-Key: "${unique}"}
        status: 400
        expect: {error.type: idempotency_error}

  - name: a request that fails validation leaves its key usable
    evidence: docs
    source: Stripe's documentation of idempotent requests.
    steps:
      - {post: /v1/customers, form: {nope: 1}, headers: {Idempotency-Key: "${unique}"}, status: 400}
      - {post: /v1/customers, form: {name: Mended}, headers: {Idempotency-Key: "${unique}"}, expect: {name: Mended}}

  - name: a key is forgotten after a day
    evidence: docs
    source: Stripe's documentation of idempotent requests.
    live: false
    steps:
      - {post: /v1/customers, headers: {Idempotency-Key: "${unique}"}, save: first}
      - advance: 25h
      - {post: /v1/customers, headers: {Idempotency-Key: "${unique}"}, expect: {id: {not: "${first.id}"}}}

  - name: an unknown id in the path is a 404
    evidence: recorded
    steps:
      - get: /v1/customers/cus_${unique}
        recorded: test_connect_customer_is_not_on_parent_account#5
        status: 404
        expect:
          error.code: resource_missing
          error.param: id
          error.message: {matches: "^No such customer: 'cus_\\w+'$"}
          error.doc_url: {matches: /error-codes/resource-missing$}

  - name: an error links to its request's log
    evidence: recorded
    steps:
      - get: /v1/customers/cus_${unique}
        recorded: test_connect_customer_is_not_on_parent_account#5
        status: 404
        expect: {error.request_log_url: {contains: req_}}

  - name: an unknown parameter is named with its brackets
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - post: /v1/customers
        form: {invoice_settings: {nope: 1}}
        status: 400
        expect: {error.code: parameter_unknown, error.param: "invoice_settings[nope]"}

  - name: a missing parameter is named
    evidence: inferred
    source: The error as public bug reports quote it.
    steps:
      - post: /v1/payment_intents
        form: {currency: usd}
        status: 400
        expect: {error.code: parameter_missing, error.param: amount}

  - name: text for an integer is refused
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - get: /v1/customers
        query: {limit: abc}
        status: 400
        expect: {error.code: parameter_invalid_integer, error.param: limit}

  - name: a wrong verb is a 404, not a 405
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - {delete: /v1/refunds, status: 404, expect: {error.message: {matches: ^Unrecognized request URL}}}

  - name: a version that is no date is refused
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - get: /v1/customers
        headers: {Stripe-Version: tomorrow}
        status: 400
        expect: {error.message: {matches: ^Invalid Stripe API version}}

  - name: lists are newest first, and page both ways
    evidence: docs
    source: Stripe's documentation of paging.
    steps:
      - {post: /v1/customers, form: &alike {email: "probe-${unique}@example.com"}, save: a}
      - {post: /v1/customers, form: *alike, save: b}
      - {post: /v1/customers, form: *alike, save: c}
      - get: /v1/customers
        query: {<<: *alike, limit: 2}
        expect: {object: list, url: /v1/customers, data.*.id: ["${c.id}", "${b.id}"], has_more: true}
      - get: /v1/customers
        query: {<<: *alike, starting_after: "${b.id}"}
        expect: {data.*.id: ["${a.id}"], has_more: false}
      - get: /v1/customers
        query: {<<: *alike, ending_before: "${a.id}", limit: 1}
        expect: {data.*.id: ["${b.id}"], has_more: true}

  - name: a limit out of range is clamped
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: customer
      - {get: /v1/customers, query: {limit: 0}, expect: {data: {length: 1}}}
      - {get: /v1/customers, query: {limit: 1000}, expect: {data: {length: {min: 1, max: 100}}}}

  - name: expanding in a list needs data
    evidence: docs
    source: Stripe's documentation of expanding answers.
    steps:
      - use: payment
      - get: /v1/payment_intents
        query: {customer: "${customer.id}", expand: [data.customer]}
        expect: {data.0.customer.id: "${customer.id}"}
      - {get: /v1/payment_intents, query: {expand: [customer]}, status: 400}

  - name: expansion stops at four levels
    evidence: inferred
    source: The error as public bug reports quote it.
    steps:
      - use: subscription
      - get: /v1/subscriptions/${subscription.id}
        query: {expand: [latest_invoice.payments.data.payment.payment_intent]}
        status: 400
        expect: {error.code: property_expansion_max_depth}

  - name: search finds a customer by metadata
    evidence: docs
    source: Stripe's documentation of search.
    steps:
      - {post: /v1/customers, form: {metadata: {probe: "${unique}"}}, save: customer}
      - get: /v1/customers/search
        query: {query: "metadata['probe']:'${unique}'"}
        within: 2m
        expect: {object: search_result, data.*.id: ["${customer.id}"], has_more: false, total_count: {absent: true}}

  - name: search lags a write, and a list does not
    evidence: spec
    source: The description of GET /v1/customers/search.
    live: false
    seed: {lag: {search: 1m}}
    steps:
      - use: customer
      - {get: /v1/customers/search, query: &search {query: "email:'${customer.email}'"}, expect: {data: []}}
      - {get: /v1/customers, query: {email: "${customer.email}"}, expect: {data: {length: 1}}}
      - advance: 61s
      - {get: /v1/customers/search, query: *search, expect: {data.*.id: ["${customer.id}"]}}

  - name: an event holds the old values of what changed
    evidence: spec
    source: The schema event, and GET /v1/events.
    steps:
      - use: customer
      - {post: "/v1/customers/${customer.id}", form: {name: Renamed}, headers: {Idempotency-Key: "${unique}"}}
      - get: /v1/events
        query: {type: customer.updated, limit: 1}
        within: 30s
        expect:
          data.0.data.object.id: ${customer.id}
          data.0.data.object.name: Renamed
          data.0.data.previous_attributes.name: ${customer.name}
          data.0.request.idempotency_key: ${unique}

  - name: an endpoint shows its secret only when it is made
    evidence: spec
    source: The schema webhook_endpoint.
    steps:
      - post: /v1/webhook_endpoints
        form: {url: "https://example.com/${unique}", enabled_events: [account.application.deauthorized]}
        save: endpoint
        expect: {status: enabled, secret: {matches: ^whsec_}}
      - {get: "/v1/webhook_endpoints/${endpoint.id}", expect: {secret: {absent: true}}}
