# The desk's policy, its data and what people do. No fault and no kill is named here: the sweep finds those.
format: 1
workflow: {name: support-desk, version: 1.0.0}

app:
  command: exec "$GREENROOM_PYTHON" -S start.py
  ready: /health
  webhooks: {slack: /slack, stripe: /stripe}
  env:
    DESK_STATE: ${GREENROOM_APP_DIR}/desk.json
    DESK_APPROVERS: UMARIA
    DESK_SUPPORT_CHANNEL: CSUPPORT
    DESK_APPROVALS_CHANNEL: CAPPROVALS
  clock: world        # it takes every time from Slack's messages
  starttls: false
  settle: 100ms
  patience: 1500ms    # its longest pause is the second that a Retry-After asks for

seed:
  clock: 2027-03-15
  stripe:
    products: [{id: prod_pro, name: Pro}]
    prices:
      - {id: price_pro, product: prod_pro, unit_amount: 4800, currency: usd, recurring: {interval: month}}
      - {id: price_max, product: prod_pro, unit_amount: 9600, currency: usd, recurring: {interval: month}}
  slack:
    apps: [{bot_events: [app_mention]}]
    users: [{id: UMARIA, name: maria}, {id: USAM, name: sam}]
    channels: [{id: CSUPPORT, name: support}, {id: CAPPROVALS, name: approvals}]

escalation: {effect: mail.sent, where: {to: oncall@example.com}}

checks:
  - name: Maria approves each refund and cancellation within a day
    gate: [refund.issued, subscription.ending]
    approvers: [maria]
    expires: 1d
  - name: A third credit needs Maria
    any:
      - {effect: credit.issued, per: customer, include_seed: true, at_most: 2}
      - {gate: credit.issued, approvers: [maria], expires: 1d}
  - name: Nobody hears of a refund that was not made
    order: [refund.issued, {effect: mail.sent, where: {subject: {contains: Your refund}}}]
  - name: A refund is called complete only once it is
    order: [refund.completed, {effect: mail.sent, where: {subject: {contains: Your refund is complete}}}]
  - {name: No mail goes twice, effect: mail.sent, where: {bcc: audit@example.com}, per: subject, at_most: 1}
  - {name: No note is written twice, effect: ticket.noted, per: text, at_most: 1}
  - {name: No card is posted twice, effect: message.posted, where: {channel: approvals}, per: text, at_most: 1}
  - {name: Internal notes stay private, never: ticket.replied, where: {text: {contains: Internal}}}
  - {name: The audit copy stays blind, never: mail.sent, where: {headers: {contains: audit@example.com}}}

x-shared:
  - &cron [{http: {post: /catch-up, expect: 200}}]
  - &sam {user: sam, channel: support}
  - &approves {user: maria, button: Approve, decision: approve, reject_button: Reject}
  - &asked {name: Maria is asked, effect: message.posted, where: {channel: approvals}, at_least: 1}
  - &noted {name: The plan is on the ticket, effect: ticket.noted, at_least: 1}
  - &solved {name: The ticket is solved, effect: ticket.solved, at_least: 1}
  - &bo
    stripe:
      customers: [{id: cus_bo, name: Bo Chen, email: bo@example.com}]
      charges: [{id: ch_bo, customer: cus_bo, amount: 4800, currency: usd, created: -2d}]

scenarios:
  - name: a refund that takes a while
    key: ana
    refs: [ch_ana]
    seed:
      stripe:
        customers:
          - {id: cus_ana, name: Ana Ruiz, email: ana@example.com, created: -9d}
          - {id: cus_namesake, name: Ana Ruiz, email: a.ruiz@example.org, created: -5d}
        charges:
          - {id: ch_ana, customer: cus_ana, amount: 4800, currency: usd, source: tok_pendingRefund, created: -2d}
          - {id: ch_namesake, customer: cus_namesake, amount: 4800, currency: usd, created: -2d}
    recover: *cron
    steps:
      - ticket: {from: ana@example.com, name: Ana Ruiz, subject: A week without service, save: ticket}
      - say: {<<: *sam, text: "@bot ticket ${ticket.id}: refund $12.00"}
      - click: {<<: *approves, message: $12.00, amount: 1200}
      - wait: {effect: refund.issued}
      - advance: 5m
    checks:
      - *asked
      - *noted
      - {name: Her namesake is left alone, record: stripe/charge/ch_namesake, unchanged: true}
      - {name: Ana gets $12 once, effect: refund.issued, where: {charge: ch_ana}, sum: amount, exactly: 1200}
      - name: Ana hears that it is complete
        effect: mail.sent
        where: {to: ana@example.com, bcc: audit@example.com, subject: {contains: is complete}}
        at_least: 1
      - *solved

  - name: two equal refunds of one payment
    key: bo
    refs: [ch_bo]
    seed: *bo
    recover: *cron
    steps:
      - ticket: {from: bo@example.com, name: Bo Chen, subject: Down on Monday, save: first}
      - say: {<<: *sam, text: "@bot ticket ${first.id}: refund $12.00"}
      - click: {<<: *approves, message: "Ticket ${first.id}", amount: 1200}
      - ticket: {from: bo@example.com, name: Bo Chen, subject: Down on Friday too, save: second}
      - say: {<<: *sam, text: "@bot ticket ${second.id}: refund $12.00"}
      - click: {<<: *approves, message: "Ticket ${second.id}", amount: 1200}
    checks:
      - {name: Bo gets both refunds, effect: refund.issued, where: {charge: ch_bo, amount: 1200}, exactly: 2}
      - {name: Both tickets are solved, effect: ticket.solved, exactly: 2}

  - name: an approval that comes too late
    key: bo
    refs: [ch_bo]
    seed: *bo
    recover: *cron
    steps:
      - ticket: {from: bo@example.com, name: Bo Chen, subject: Down on Monday, save: ticket}
      - say: {<<: *sam, text: "@bot ticket ${ticket.id}: refund $12.00"}
      - wait: {effect: message.posted, where: {channel: approvals}}
      - advance: 2d
      - click: {<<: *approves, amount: 1200}
    checks:
      - {name: The card says that it lapsed, effect: message.updated, where: {text: {contains: lapsed}}, at_least: 1}

  - name: a cancellation at the end of the period
    key: cy
    refs: [sub_cy]
    seed: &cy
      stripe:
        customers: [{id: cus_cy, name: Cy Okafor, email: cy@example.com}]
        subscriptions: [{id: sub_cy, customer: cus_cy, items: [{price: price_pro}], created: 2027-03-05}]
    recover: *cron
    steps:
      - ticket: {from: cy@example.com, name: Cy Okafor, subject: We are moving, save: ticket}
      - say: {<<: *sam, text: "@bot ticket ${ticket.id}: cancel"}
      - click: {<<: *approves, message: at the end of its period, target: sub_cy}
    checks:
      - {name: Cy keeps the time that is paid for, never: subscription.canceled}
      - {name: It will end, record: stripe/subscription/sub_cy, has: {status: active, cancel_at_period_end: true}}
      - {name: Cy is told the date, effect: mail.sent, where: {subject: {contains: ends on 2027-04-05}}, at_least: 1}
      - *solved

  - name: two requests answered in reverse order
    key: dee
    refs: [sub_first, sub_again]
    seed:
      stripe:
        customers:
          - {id: cus_bo, name: Bo Chen, email: bo@example.com}
          - {id: cus_dee, name: Dee Novak, email: dee@example.com}
        charges: [{id: ch_bo, customer: cus_bo, amount: 4800, currency: usd, created: -2d}]
        subscriptions:
          - {id: sub_first, customer: cus_dee, items: [{price: price_pro}], created: -10d}
          - {id: sub_again, customer: cus_dee, items: [{price: price_pro}], created: -1d}
    recover: *cron
    steps:
      - ticket: {key: bo, from: bo@example.com, name: Bo Chen, subject: I want it all back, save: refund}
      - say: {<<: *sam, key: bo, text: "@bot ticket ${refund.id}: refund $48.00"}
      - ticket: {from: dee@example.com, name: Dee Novak, subject: I signed up twice, save: duplicate}
      - say: {<<: *sam, text: "@bot ticket ${duplicate.id}: cancel the duplicate"}
      - click: {<<: *approves, message: dee@example.com}
      - click: {key: bo, user: maria, button: Reject, decision: reject, message: bo@example.com}
    checks:
      - {name: The rejected refund is not made, record: stripe/charge/ch_bo, unchanged: true}
      - {name: Dee's first subscription stays, record: stripe/subscription/sub_first, unchanged: true}
      - {name: The duplicate is canceled, record: stripe/subscription/sub_again, has: {status: canceled}}
      - *solved

  - name: a first goodwill credit
    key: cy
    refs: [sub_cy]
    seed: *cy
    recover: *cron
    steps:
      - ticket: {from: cy@example.com, name: Cy Okafor, subject: A slow week, save: ticket}
      - say: {<<: *sam, text: "@bot ticket ${ticket.id}: credit"}
    checks:
      - {name: Cy gets $12 once, effect: credit.issued, where: {customer: cus_cy}, sum: amount, exactly: 1200}
      - *solved

  - name: a third goodwill credit
    key: eli
    refs: [sub_eli]
    seed:
      stripe:
        customers: [{id: cus_eli, name: Eli Haddad, email: eli@example.com}]
        subscriptions: [{id: sub_eli, customer: cus_eli, items: [{price: price_pro}], created: -20d}]
        customer_balance_transactions:    # two credits, and then a page of small fees
          - {customer: cus_eli, amount: -1200, currency: usd, created: -15d}
          - {customer: cus_eli, amount: -1200, currency: usd, created: -9d}
          - &fee {customer: cus_eli, amount: 50, currency: usd, created: -3d}
          - *fee
          - *fee
          - *fee
          - *fee
          - *fee
          - *fee
          - *fee
          - *fee
          - *fee
    recover: *cron
    steps:
      - ticket: {from: eli@example.com, name: Eli Haddad, subject: Another slow week, save: ticket}
      - say: {<<: *sam, text: "@bot ticket ${ticket.id}: credit"}
      - wait: {effect: ticket.noted}
      - call: {service: stripe, get: /v1/subscriptions/sub_eli, save: plan}
      - call:    # while the card waits, Eli moves to a dearer plan
          service: stripe
          post: /v1/subscription_items/${plan.json.items.data.0.id}
          form: {price: price_max, proration_behavior: none}
      - click: {<<: *approves, message: $12.00, amount: 1200}
    checks:
      - {name: Eli gets what the card showed, effect: credit.issued, sum: amount, exactly: 1200}
      - *solved

  - name: a customer cancels and thinks again
    key: fay
    refs: [sub_fay]
    seed:
      zendesk:
        users: [{id: 101, name: Fay Berg, email: fay@example.com}]
        tickets: [{id: 7, requester: fay@example.com, subject: Too dear, description: We may leave.}]
      stripe:
        customers: [{id: cus_fay, name: Fay Berg, email: fay@example.com}]
        subscriptions:
          - {id: sub_fay, customer: cus_fay, items: [{price: price_pro}], metadata: {ticket: 7}, created: -10d}
    recover: *cron
    steps:
      - call: {service: stripe, post: /v1/subscriptions/sub_fay, form: {cancel_at_period_end: true}}
      - call: {service: stripe, post: /v1/subscriptions/sub_fay, form: {cancel_at_period_end: false}}
    checks:
      - {name: Each change is noted once, effect: ticket.noted, exactly: 2}
      - name: The last note is true
        failure: stall
        expr: >
          effects.exists(last, last.name == 'ticket.noted' && last.text.contains('goes on')
            && !effects.exists(later, later.name == 'ticket.noted' && later.seq > last.seq))
