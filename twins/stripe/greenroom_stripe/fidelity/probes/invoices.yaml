headers: {Stripe-Version: 2026-03-25.dahlia}
probes:
  - name: a pending item becomes a draft, which paying finalizes
    evidence: recorded
    steps:
      - use: paying customer
      - post: /v1/invoiceitems
        form: {customer: "${customer.id}", amount: 1000, currency: usd}
        save: item
        recorded: test_stripe_can_create_an_invoice#23
        expect: {invoice: null, date: {type: number}, created: {absent: true}, pricing.price_details.price: {type: string}}
      - post: /v1/invoices
        form: {customer: "${customer.id}", pending_invoice_items_behavior: include}
        save: invoice
        recorded: test_stripe_can_create_an_invoice#24
        expect:
          status: draft
          billing_reason: manual
          auto_advance: false
          number: null
          parent: null
          amount_due: 1000
          lines.data.*.parent.invoice_item_details.invoice_item: ["${item.id}"]
      - post: /v1/invoices/${invoice.id}/pay
        recorded: test_stripe_can_create_an_invoice#25
        expect: {status: paid, amount_paid: 1000, amount_remaining: 0, attempt_count: 1, number: {matches: -0001$}}

  - name: pending items are left out unless they are asked for
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: customer
      - {post: /v1/invoiceitems, form: {customer: "${customer.id}", amount: 1000, currency: usd}}
      - {post: /v1/invoices, form: {customer: "${customer.id}"}, save: invoice, expect: {total: 0, lines.data: []}}
      - {post: "/v1/invoices/${invoice.id}/finalize", expect: {status: paid, amount_paid: 0}}

  - name: finalizing does not charge, and cannot be repeated
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: draft invoice
      - {post: "/v1/invoices/${invoice.id}/finalize", expect: {status: open, amount_paid: 0, number: {type: string}}}
      - {post: "/v1/invoices/${invoice.id}/finalize", status: 400, expect: {error.message: {contains: already finalized}}}
      - {get: /v1/charges, query: {customer: "${customer.id}"}, expect: {data: []}}

  - name: a paid invoice cannot be paid again or voided
    evidence: inferred
    source: Another project's account of its sandbox recordings.
    steps:
      - use: open invoice
      - post: /v1/invoices/${invoice.id}/pay
      - {post: "/v1/invoices/${invoice.id}/pay", status: 400, expect: {error.message: Invoice is already paid}}
      - {post: "/v1/invoices/${invoice.id}/void", status: 400}

  - name: paying out of band makes no charge
    evidence: spec
    source: The parameter paid_out_of_band of POST /v1/invoices/{invoice}/pay.
    steps:
      - use: open invoice
      - {post: "/v1/invoices/${invoice.id}/pay", form: {paid_out_of_band: true}, expect: {status: paid}}
      - {get: /v1/charges, query: {customer: "${customer.id}"}, expect: {data: []}}

  - name: a draft is deleted, and an open invoice voided
    evidence: spec
    source: The description of DELETE /v1/invoices/{invoice}.
    steps:
      - use: open invoice
      - {delete: "/v1/invoices/${invoice.id}", status: 400}
      - {post: "/v1/invoices/${invoice.id}/void", expect: {status: void}}
      - {post: /v1/invoices, form: {customer: "${customer.id}"}, save: draft}
      - {delete: "/v1/invoices/${draft.id}", expect: {deleted: true}}

  - name: credit is used when an invoice is finalized
    evidence: spec
    source: The fields starting_balance, ending_balance and amount_due of the schema invoice.
    steps:
      - use: draft invoice
      - {post: "/v1/customers/${customer.id}/balance_transactions", form: {amount: -300, currency: usd}}
      - post: /v1/invoices/${invoice.id}/finalize
        expect: {total: 1000, starting_balance: -300, amount_due: 700, ending_balance: 0}
      - {get: "/v1/customers/${customer.id}", expect: {balance: 0}}

  - name: a preview shows the next renewal and stores nothing
    evidence: spec
    source: The description of POST /v1/invoices/create_preview.
    steps:
      - use: subscription
      - post: /v1/invoices/create_preview
        form: {subscription: "${subscription.id}"}
        expect: {id: {matches: ^upcoming_in}, total: 2500}
      - {get: /v1/invoices, query: {customer: "${customer.id}"}, expect: {data: {length: 1}}}

  - name: a credit note with a refund amount makes a real refund
    evidence: recorded
    steps:
      - use: subscription
      - post: /v1/credit_notes
        form:
          invoice: ${subscription.latest_invoice}
          refund_amount: 500
          lines: [{type: custom_line_item, description: Goodwill, quantity: 1, unit_amount: 500}]
        save: note
        recorded: test_stripe_can_issue_credit_note_for_a_refund_for_Stripe_tax#8
        expect:
          status: issued
          type: post_payment
          number: {matches: -0001-CN-01$}
          pre_payment_amount: 0
          post_payment_amount: 500
          refunds.*.amount_refunded: [500]
      - {get: "/v1/refunds/${note.refunds.0.refund}", expect: {amount: 500}}

  - name: a credit note on an open invoice lowers what is due, until it is voided
    evidence: spec
    source: The description of POST /v1/credit_notes.
    steps:
      - use: open invoice
      - post: /v1/credit_notes
        form: {invoice: "${invoice.id}", amount: 400}
        save: note
        expect: {type: pre_payment, pre_payment_amount: 400}
      - get: /v1/invoices/${invoice.id}
        expect: {status: open, amount_due: 600, amount_remaining: 600, pre_payment_credit_notes_amount: 400}
      - {post: "/v1/credit_notes/${note.id}/void", expect: {status: void}}
      - {get: "/v1/invoices/${invoice.id}", expect: {amount_remaining: 1000}}

  - name: an open invoice that is credited in full is paid
    evidence: docs
    source: Stripe's documentation of credit notes.
    steps:
      - use: open invoice
      - {post: /v1/credit_notes, form: {invoice: "${invoice.id}", amount: 1000}}
      - {get: "/v1/invoices/${invoice.id}", expect: {status: paid, amount_remaining: 0}}

  - name: credit notes go to the balance, and together cannot exceed the invoice
    evidence: docs
    source: Stripe's documentation of credit notes.
    steps:
      - use: subscription
      - {post: /v1/credit_notes, form: {invoice: "${subscription.latest_invoice}", amount: 2000, credit_amount: 2000}}
      - post: /v1/credit_notes
        form: {invoice: "${subscription.latest_invoice}", amount: 501, credit_amount: 501}
        status: 400
      - {get: "/v1/customers/${customer.id}", expect: {balance: -2000}}
