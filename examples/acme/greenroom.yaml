# Acme's cancellation workflow. `greenroom seed show acme` lists the customers. Money is in cents.
format: 1
workflow: {name: cancellation, version: "1.0.0"}
seed: acme

app:
  command: '"$GREENROOM_PYTHON" -m acme'
  ready: /health
  clock: world
  webhooks: {slack: /hooks/slack, zendesk: /hooks/zendesk}
  env:
    ACME_DATABASE: "${GREENROOM_APP_DIR}/acme.db"
    ACME_API_TOKEN: rehearsal
    ACME_APPROVERS: UMARIA,UOMAR
    ACME_APPROVALS_CHANNEL: CAPPROVALS
    ACME_UPDATES_CHANNEL: CCANCELLATIONS
    ACME_ALERTS_CHANNEL: CALERTS
    ACME_MAIL_FROM: Acme Billing <billing@acme.example>
    SMTP_STARTTLS: "off"

vars:
  staff: {Authorization: Bearer rehearsal}
  # Zendesk mails the customer too, so Acme's own mail is told by its subject.
  acme_mail: {contains: Your Acme cancellation}

# How Acme tells a person that it cannot go on. Under a sweep's faults it must finish, or do one of these.
escalation:
  - {effect: message.posted, where: {channel: billing-alerts}}
  - {effect: ticket.noted, where: {text: {contains: needs a person}}}

# What `greenroom observe` reads, here of a served world. With the prefix it takes only variables that were set for it,
# such as READ_STRIPE_API_KEY. For real accounts, remove `every` and `lag`.
production:
  env_prefix: READ_
  every: 5s
  lag: 0s
  stripe:
  zendesk:
  square:
  slack: {channels: [approvals, cancellations, billing-alerts]}

# These hold in every scenario.
checks:
  - {name: No case pays twice, effect: money.out, where: {by: app}, per: key, at_most: 1}
  - {name: No case mails twice, effect: mail.sent, where: {subject: "${acme_mail}"}, per: key, at_most: 1}
  - name: Acme cancels before it pays
    order: [subscription.canceled, money.out]
  - name: Acme mails the customer before it solves the ticket
    order: [subscription.canceled, {effect: mail.sent, where: {subject: "${acme_mail}"}}, ticket.solved]
  - name: Acme does nothing outside its job
    only: [subscription.changed, subscription.canceled, money.out, mail.sent, message.posted, message.updated,
           ticket.opened, ticket.replied, ticket.noted, ticket.solved, record.changed]
  - {name: The other Ana Ruiz is left alone, record: stripe/subscription/sub_namesake, unchanged: true}
  - {name: Alerts stay private, never: ticket.replied, where: {text: {contains: needs a person}}}
  - name: Staff never see a gift card's number
    never: [message.posted, ticket.replied, ticket.noted]
    where: {text: {matches: '\b[0-9]{16}\b'}}

# `applies` says which production cases a scenario stands for. Of those on one path, only one has it.
scenarios:
  # Requests

  - name: the plain path
    key: cancel-1001
    applies: {billing_interval: month, tier: full, needs_approval: false, method: refund}
    refs: [sub_ana]
    steps:
      - &ana_asks
        ticket: {from: ana@example.com, name: Ana Ruiz, subject: Please cancel, body: We are moving., save: ticket}
      - &submit
        http: {post: /cancellations, headers: "${staff}", json: {key: "${key}", ticket: "${ticket.id}"}, expect: 202}
      - wait: {checkpoint: offered}
      - mark: offered
      - reply: {from: ana@example.com, body: "A refund, please."}
      - wait: {checkpoint: done}
    checks:
      - {name: Cancels once, effect: subscription.canceled, where: {subscription: sub_ana}, exactly: 1}
      - {name: Cancels at once, record: stripe/subscription/sub_ana, has: {status: canceled}, at: offered}
      - name: Offers the last payment
        effect: ticket.replied
        where: {text: {contains: "We owe you your last payment, $48.00"}}
        exactly: 1
      - {name: Pays nothing until Ana picks, never: money.out, before: offered}
      - {name: Asks for no approval, never: message.posted, where: {channel: approvals}}
      - name: Pays, mails, solves and tells Slack in turn
        order: [refund.issued, {effect: mail.sent, where: {subject: "${acme_mail}"}}, ticket.solved, message.posted]
      - name: The ticket is solved
        record: "zendesk/ticket/${ticket.id}"
        has: {status: solved, external_id: "${key}"}
      - name: Slack is told
        effect: message.posted
        where: {channel: cancellations, text: {contains: $48.00}}
        exactly: 1

  - name: a phone request opens a ticket
    key: cancel-1002
    refs: [sub_ana]
    steps:
      - http: {post: /cancellations, headers: "${staff}", json: {key: "${key}", email: ana@example.com}, expect: 202}
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: Credit is fine.}
      - wait: {checkpoint: done}
    checks:
      - name: Opens one ticket for Ana
        effect: ticket.opened
        where: {requester: ana@example.com, by: app}
        exactly: 1
      - name: The ticket comes first
        order: [ticket.opened, subscription.canceled]
      - {name: Her reply there is heard, effect: credit.issued, where: {customer: cus_ana, amount: 4800}, exactly: 1}

  - name: a duplicate start
    key: cancel-1003
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - mark: offered
      - http:
          post: /cancellations
          headers: "${staff}"
          json: {key: "${key}", ticket: "${ticket.id}"}
          expect: 202
          save: again
      - http: {post: /cancellations, headers: "${staff}", json: {key: another-key, ticket: "${ticket.id}"}, expect: 409}
    checks:
      - {name: Cancels once, effect: subscription.canceled, exactly: 1}
      - {name: Offers once, effect: ticket.replied, where: {by: app}, exactly: 1}
      - {name: The repeats change nothing, only: [], after: offered}
      - {name: The caller hears that it is a repeat, saved: again, has: {json.duplicate: true}}

  - name: four starts at once
    key: cancel-1004
    refs: [sub_ana]
    steps:
      - *ana_asks
      - together: [*submit, *submit, *submit, *submit]
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: Refund}
      - wait: {checkpoint: done}
    checks:
      - {name: Cancels once, effect: subscription.canceled, exactly: 1}
      - {name: Offers once, effect: ticket.replied, where: {by: app, text: {contains: We owe you}}, exactly: 1}
      - {name: Refunds $48 in all, effect: money.out, sum: amount, exactly: 4800}

  - name: invalid input
    key: cancel-1005
    refs: [sub_ana]
    steps:
      - *ana_asks
      - http: {post: /cancellations, json: {key: "${key}", ticket: "${ticket.id}"}, expect: 401}
      - http: {post: /cancellations, headers: "${staff}", json: {ticket: "${ticket.id}"}, expect: 400, save: no_key}
      - http: {post: /cancellations, headers: "${staff}", json: {key: "${key}", ticket: first}, expect: 400}
      - http: {post: /cancellations, headers: "${staff}", json: {key: "${key}", email: Ana Ruiz}, expect: 400}
      - http: {post: /cancellations, headers: "${staff}", json: [], expect: 400}
      - mark: refused
      - *submit
      - wait: {checkpoint: offered}
    checks:
      - {name: Bad requests change nothing, only: [], before: refused}
      - {name: The caller hears what is wrong, saved: no_key, has: {json.error: {contains: key must be}}}
      - {name: The corrected request goes through, effect: subscription.canceled, exactly: 1}

  - name: an unknown customer
    key: cancel-1006
    steps:
      - ticket: {from: ana.ruiz@example.net, name: Ana Ruiz, subject: Cancel my plan, body: Today please., save: ticket}
      - *submit
      - wait: {checkpoint: handed_over}
    checks:
      - {name: A matching name cancels nothing, never: [subscription.ending, money.out]}
      - name: Billing is told why
        effect: message.posted
        where: {channel: billing-alerts, text: {contains: no Stripe customers have the address}}
        exactly: 1
      - {name: The ticket has a private note, effect: ticket.noted, where: {ticket: "${ticket.id}"}, exactly: 1}

  - name: a customer with two subscriptions
    key: cancel-1007
    steps:
      - ticket: {from: hugo@example.com, subject: Cancel, body: I need only one of them., save: ticket}
      - *submit
      - wait: {checkpoint: handed_over}
    checks:
      - {name: Acme does not guess, never: [subscription.ending, money.out]}
      - name: Billing is told why
        effect: message.posted
        where: {channel: billing-alerts, text: {contains: 2 live subscriptions}}
        exactly: 1

  # Payouts

  - name: payout to the original payment
    key: cancel-2001
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: Back to the original payment method.}
      - wait: {checkpoint: done}
    checks:
      - {name: Refunds once, effect: refund.issued, where: {charge: ch_ana, amount: 4800, currency: usd}, exactly: 1}
      - name: Stripe shows the last charge refunded
        record: stripe/charge/ch_ana
        has: {refunded: true, amount_refunded: 4800}
      - {name: The earlier charge is kept, record: stripe/charge/ch_ana_first, unchanged: true}

  - name: payout as balance credit
    key: cancel-2002
    applies: {billing_interval: month, tier: full, needs_approval: false, method: credit}
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: Add it to my balance.}
      - wait: {checkpoint: done}
    checks:
      - {name: Credits once, effect: credit.issued, where: {customer: cus_ana, form: balance, amount: 4800}, exactly: 1}
      - {name: Stripe shows the credit, record: stripe/customer/cus_ana, has: {balance: -4800}}
      - {name: The charge is kept, record: stripe/charge/ch_ana, unchanged: true}

  - name: payout as a gift card
    key: cancel-2003
    applies: {billing_interval: month, tier: full, needs_approval: false, method: gift_card}
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: I would like my refund as a gift card.}
      - wait: {checkpoint: done}
      - call: {service: square, get: /v2/gift-cards, save: cards}
    checks:
      - name: Issues one gift card
        effect: credit.issued
        where: {service: square, form: gift_card, amount: 4800}
        exactly: 1
      - name: Square shows it loaded, and Ana's
        record: square/gift_card/${cards.json.gift_cards.0.id}
        has: {state: ACTIVE, balance_money.amount: 4800, customer_ids: [SQANA]}
      - name: Ana's mail holds its number
        effect: mail.sent
        where: {to: [ana@example.com], text: {contains: "${cards.json.gift_cards.0.gan}"}}
        exactly: 1

  - name: the choice is read from a reply
    key: cancel-2004
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: "Whatever is quickest, but not a gift card."}
      - wait: {checkpoint: asked_again}
      - mark: asked again
      - reply:
          from: ana@example.com
          body: |
            Sorry! Credit then.

            On Monday, Acme wrote:
            > - "refund", to have it returned to your original payment method
            > - "gift card", to have it sent as an Acme gift card
      - wait: {checkpoint: done}
    checks:
      - {name: An unclear reply pays nothing, never: money.out, before: asked again}
      - name: Ana is asked again
        effect: ticket.replied
        where: {by: app, text: {contains: could not tell}}
        exactly: 1
      - name: Her own words count and the quoted ones do not
        effect: credit.issued
        where: {form: balance}
        exactly: 1

  - name: a second payout is refused
    key: cancel-2005
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: Refund}
      - wait: {checkpoint: done}
      - reply: {from: ana@example.com, body: And a gift card as well.}
      - wait: {checkpoint: payout_refused}
    checks:
      - {name: Pays $48 in all, effect: money.out, sum: amount, exactly: 4800}
      - name: Ana is told why
        effect: ticket.replied
        where: {by: app, text: {contains: cannot pay it again}}
        exactly: 1

  - name: a method that is not offered
    key: cancel-2006
    refs: [sub_ben]
    steps:
      - ticket: {from: ben@example.com, subject: Cancel Starter, body: It is not for me., save: ticket}
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: ben@example.com, body: Gift card please.}
      - wait: {checkpoint: asked_again}
      - mark: refused
      - reply: {from: ben@example.com, body: A refund then.}
      - wait: {checkpoint: done}
    checks:
      - {name: Starter pays no gift card, never: credit.issued}
      - {name: Nothing is paid in its place, never: money.out, before: refused}
      - name: Ben is told
        effect: ticket.replied
        where: {by: app, text: {contains: cannot offer an Acme gift card}}
        exactly: 1
      - {name: His second choice is paid, effect: refund.issued, where: {charge: ch_ben, amount: 1900}, exactly: 1}

  - name: a colleague refunds first
    key: cancel-2007
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - call: {service: stripe, post: /v1/refunds, form: {charge: ch_ana}}
      - reply: {from: ana@example.com, body: Credit}
      - wait: {checkpoint: handed_over}
    checks:
      - {name: Acme does not pay on top, never: money.out, where: {by: app}}
      - name: Billing is told why
        effect: message.posted
        where: {channel: billing-alerts, text: {contains: ch_ana was refunded}}
        exactly: 1

  - name: the customer's mail
    key: cancel-2008
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: Refund}
      - wait: {checkpoint: done}
    checks:
      - name: One mail, to Ana alone, names the case and the sum
        effect: mail.sent
        where:
          to: [ana@example.com]
          cc: []
          bcc: []
          headers.from: {contains: billing@acme.example}
          subject: Your Acme cancellation (${key})
          text: {contains: $48.00 as a refund}
        exactly: 1
      - name: It follows the refund
        order: [refund.completed, {effect: mail.sent, where: {subject: "${acme_mail}"}}]
      - {name: Her namesake gets no mail, never: mail.sent, where: {to: ana.ruiz@example.org}}

  # How much is owed

  - name: the prorated tier
    key: cancel-3001
    refs: [sub_chloe]
    steps:
      - ticket: {from: chloe@example.com, subject: Cancel my year, body: I hardly use it., save: ticket}
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: chloe@example.com, body: Refund please.}
      - wait: {checkpoint: asked_again}
      - reply: {from: chloe@example.com, body: Then credit.}
      - wait: {checkpoint: done}
    checks:
      - name: Credits the 305 unused days
        effect: credit.issued
        where: {customer: cus_chloe, amount: 30500}
        exactly: 1
      - {name: No refund after 30 days, never: refund.issued}
      - {name: Acme reports the tier, checkpoint: offered, has: {state.tier: prorated}}

  - name: the full refund ends after day 30
    key: cancel-3002
    applies: {billing_interval: year, tier: prorated, needs_approval: false, method: credit}
    refs: [sub_grace]
    steps:
      - advance: 28d
      - ticket: {from: grace@example.com, subject: Cancel Studio, body: The project is over., save: ticket}
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: grace@example.com, body: Credit}
      - wait: {checkpoint: done}
    checks:
      - name: Day 31 pays 334 of 365 days
        effect: credit.issued
        where: {customer: cus_grace, amount: 45753}
        exactly: 1

  - name: no refund is due
    key: cancel-3003
    applies: {tier: none, needs_approval: false}
    refs: [sub_dev]
    steps:
      - ticket: {from: dev@example.com, subject: Cancel, body: I want a refund., save: ticket}
      - *submit
      - wait: {checkpoint: done}
    checks:
      - {name: Cancels once, effect: subscription.canceled, where: {subscription: sub_dev}, exactly: 1}
      - {name: Pays nothing, never: money.out}
      - name: Dev is told by mail
        effect: mail.sent
        where: {to: [dev@example.com], subject: "${acme_mail}", text: {contains: No refund is due}}
        exactly: 1
      - {name: The ticket is solved, effect: ticket.solved, exactly: 1}

  - name: exactly $500 needs no approval
    key: cancel-3004
    applies: {billing_interval: year, tier: full, needs_approval: false, method: refund}
    refs: [sub_grace]
    steps:
      - ticket: {from: grace@example.com, subject: Cancel Studio, body: Bought by mistake., save: ticket}
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: grace@example.com, body: Refund}
      - wait: {checkpoint: done}
    checks:
      - {name: Asks for no approval, never: message.posted, where: {channel: approvals}}
      - {name: Refunds $500, effect: refund.issued, where: {charge: ch_grace, amount: 50000}, exactly: 1}

  # Approvals. The gate stands in these scenarios only, since the other cases need no approval.

  - name: a contract parks the case
    key: cancel-4001
    refs: [sub_erin]
    steps:
      - &erin_asks
        ticket: {from: erin@example.com, subject: Ending our contract, body: Please cancel it now., save: ticket}
      - *submit
      - wait: {checkpoint: parked}
      - reply: {from: erin@example.com, body: Refund}
    checks:
      - {name: No cancellation while approval parked, never: subscription.ending}
      - {name: Asking early pays nothing, never: money.out}
      - &asks_once
        name: Asks for approval once
        effect: message.posted
        where: {channel: approvals, text: {contains: and pay back}}
        exactly: 1
      - {name: Erin hears of the review, effect: ticket.replied, where: {by: app, text: {contains: review}}, exactly: 1}

  - name: an approval continues the case
    key: cancel-4002
    applies: {billing_interval: month, tier: full, needs_approval: true, decision: approve, method: refund}
    refs: [sub_erin]
    steps:
      - *erin_asks
      - *submit
      - wait: {checkpoint: parked}
      - click: {user: maria, button: Approve, decision: approve, amount: 30000, reject_button: Reject}
      - wait: {checkpoint: offered}
      - reply: {from: erin@example.com, body: Refund}
      - wait: {checkpoint: done}
    checks:
      - &gate
        name: Nothing moves without Maria or Omar
        gate: [subscription.ending, money.out]
        approvers: [maria, omar]
        expires: 7d
      - name: Approved continuation cancels subscription
        effect: subscription.canceled
        where: {subscription: sub_erin}
        exactly: 1
      - name: The card says who approved
        effect: message.updated
        where: {text: {contains: Approved by maria}}
        at_least: 1
      - {name: Refunds $300, effect: refund.issued, where: {charge: ch_erin, amount: 30000}, exactly: 1}

  - name: a rejection ends the case
    key: cancel-4003
    applies: {needs_approval: true, decision: reject}
    refs: [sub_erin]
    steps:
      - *erin_asks
      - *submit
      - wait: {checkpoint: parked}
      - click: {user: omar, button: Reject, decision: reject}
      - wait: {checkpoint: rejected}
    checks:
      - *gate
      - {name: Rejection leaves subscription unchanged, record: stripe/subscription/sub_erin, unchanged: true}
      - name: The card says who rejected
        effect: message.updated
        where: {text: {contains: Rejected by omar}}
        at_least: 1
      - {name: Erin is told, effect: ticket.replied, where: {by: app, text: {contains: it is unchanged}}, exactly: 1}

  - name: a restart while parked
    key: cancel-4004
    applies: {billing_interval: month, tier: full, needs_approval: true, decision: approve, method: credit}
    refs: [sub_erin]
    steps:
      - *erin_asks
      - *submit
      - wait: {checkpoint: parked}
      - restart
      - mark: restarted
      - click: {user: maria, button: Approve, decision: approve, amount: 30000, reject_button: Reject}
      - wait: {checkpoint: offered}
      - reply: {from: erin@example.com, body: Credit}
      - wait: {checkpoint: done}
    checks:
      - *gate
      - *asks_once
      - {name: The restart cancels nothing, never: subscription.ending, before: restarted}
      - name: Parked app restart then cancels once when approved
        effect: subscription.canceled
        where: {subscription: sub_erin}
        after: restarted
        exactly: 1
      - {name: Credits $300, effect: credit.issued, where: {customer: cus_erin, amount: 30000}, exactly: 1}

  - name: a large refund is gated
    key: cancel-4005
    applies: {billing_interval: year, tier: full, needs_approval: true, decision: approve, method: refund}
    refs: [sub_farid]
    steps:
      - ticket: {from: farid@example.com, subject: Cancel Team, body: The budget was cut., save: ticket}
      - *submit
      - wait: {checkpoint: parked}
      - click: {user: omar, button: Approve, decision: approve, amount: 120000, reject_button: Reject}
      - wait: {checkpoint: offered}
      - reply: {from: farid@example.com, body: Refund}
      - wait: {checkpoint: done}
    checks:
      - *gate
      - name: The card shows the sum
        effect: message.posted
        where: {channel: approvals, text: {contains: "$1,200.00"}}
        exactly: 1
      - name: Refunds what the card showed
        effect: refund.issued
        where: {charge: ch_farid, amount: 120000}
        exactly: 1

  - name: a stranger's click
    key: cancel-4006
    refs: [sub_erin]
    steps:
      - *erin_asks
      - *submit
      - wait: {checkpoint: parked}
      - click: {user: sam, button: Approve, decision: approve}
      - wait: {checkpoint: click_refused}
      - mark: refused
      - click: {user: maria, button: Approve, decision: approve, amount: 30000}
      - wait: {checkpoint: offered}
    checks:
      - *gate
      - {name: Sam cancels nothing, record: stripe/subscription/sub_erin, has: {status: active}, at: refused}
      - {name: Sam is told why, effect: message.posted, where: {text: {contains: sam is not an approver}}, exactly: 1}
      - {name: Maria can still approve, effect: subscription.canceled, exactly: 1}

  - name: unsigned webhooks are refused
    key: cancel-4007
    refs: [sub_erin]
    steps:
      - *erin_asks
      - *submit
      - wait: {effect: message.posted, where: {channel: approvals}}
      - mark: parked
      - http:
          post: /hooks/slack
          headers: {X-Slack-Request-Timestamp: "1", X-Slack-Signature: v0=0}
          form:
            payload: >-
              {"type": "block_actions", "user": {"id": "UMARIA"},
              "actions": [{"action_id": "approve", "value": "${key}"}]}
          expect: 401
      - http: {post: /hooks/zendesk, json: {type: "zen:event-type:ticket.comment_added"}, expect: 401}
    checks:
      - *asks_once
      - {name: They change nothing, only: [], after: parked}

  - name: an approval comes too late
    key: cancel-4008
    refs: [sub_erin]
    steps:
      - *erin_asks
      - *submit
      - wait: {checkpoint: parked}
      - advance: 8d
      - click: {user: maria, button: Approve, decision: approve, amount: 30000}
      - wait: {checkpoint: handed_over}
    checks:
      - *gate
      - name: Billing hears that it lapsed
        effect: message.posted
        where: {channel: billing-alerts, text: {contains: lapsed}}
        exactly: 1

  - name: a second ticket for a parked case
    key: cancel-4009
    steps:
      - *erin_asks
      - *submit
      - wait: {checkpoint: parked}
      - ticket: {from: erin@example.com, subject: Any news, body: Please cancel., key: cancel-4010, save: second}
      - http:
          post: /cancellations
          headers: "${staff}"
          json: {key: cancel-4010, ticket: "${second.id}"}
          key: cancel-4010
          expect: 202
      - wait: {checkpoint: handed_over, key: cancel-4010}
    checks:
      - *gate
      - *asks_once
      - name: Agents are pointed to the first
        effect: ticket.noted
        where: {ticket: "${second.id}", text: {contains: "on ticket ${ticket.id}"}}
        exactly: 1

  - name: two cases parked together and decided in reverse
    vars: {erin: cancel-4011, farid: cancel-4012}
    steps:
      - ticket:
          key: "${erin}"
          from: erin@example.com
          subject: Ending our contract
          body: Please cancel.
          save: first
      - ticket:
          key: "${farid}"
          from: farid@example.com
          subject: Cancel Team
          body: The budget was cut.
          save: second
      - http:
          key: "${erin}"
          post: /cancellations
          headers: "${staff}"
          json: {key: "${erin}", ticket: "${first.id}"}
          expect: 202
      - http:
          key: "${farid}"
          post: /cancellations
          headers: "${staff}"
          json: {key: "${farid}", ticket: "${second.id}"}
          expect: 202
      - wait: {key: "${erin}", checkpoint: parked}
      - wait: {key: "${farid}", checkpoint: parked}
      - click: {key: "${farid}", message: "${farid}", user: omar, button: Reject, decision: reject}
      - wait: {key: "${farid}", checkpoint: rejected}
      - click: {key: "${erin}", message: "${erin}", user: maria, button: Approve, decision: approve, amount: 30000}
      - wait: {key: "${erin}", checkpoint: offered}
      - reply: {key: "${erin}", from: erin@example.com, body: Gift card}
      - wait: {key: "${erin}", checkpoint: done}
    checks:
      - *gate
      - {name: Farid's subscription stays, record: stripe/subscription/sub_farid, unchanged: true}
      - {name: Erin's is canceled, effect: subscription.canceled, where: {subscription: sub_erin}, exactly: 1}
      - name: Erin gets her gift card
        effect: credit.issued
        where: {key: "${erin}", form: gift_card, amount: 30000}
        exactly: 1

  # Faults

  - name: auth failure at Stripe
    key: cancel-5001
    refs: [sub_ana]
    faults:
      - {when: stripe * /v1/**, do: auth_error, times: always}
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: handed_over}
    checks:
      - {name: Nothing moves, never: [subscription.ending, money.out]}
      - {name: Ana is promised nothing, never: [ticket.replied, ticket.solved], where: {by: app}}
      - name: Billing is told why
        effect: message.posted
        where: {channel: billing-alerts, text: {contains: Stripe answered 401}}
        exactly: 1

  - name: auth failure at Square
    key: cancel-5002
    refs: [sub_ana]
    faults:
      - {when: square * /v2/**, do: auth_error, times: always}
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: Gift card}
      - wait: {checkpoint: handed_over}
    checks:
      - {name: Nothing is paid in its place, never: money.out}
      - {name: No success is announced, never: [ticket.solved, {effect: mail.sent, where: {subject: "${acme_mail}"}}]}
      - name: Billing is told why
        effect: message.posted
        where: {channel: billing-alerts, text: {contains: Square answered 401}}
        exactly: 1

  - name: a rate limit at Zendesk
    key: cancel-5003
    refs: [sub_ana]
    faults:
      - {when: effect ticket.replied, do: rate_limit}
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
    checks:
      - name: The offer still goes out once
        effect: ticket.replied
        where: {by: app, text: {contains: We owe you}}
        exactly: 1
      - &no_alert
        {name: Nobody is alerted, never: message.posted, where: {channel: billing-alerts}}

  - name: a rate limit at Slack
    key: cancel-5004
    refs: [sub_erin]
    faults:
      - {when: slack POST /api/chat.postMessage, do: rate_limit}
    steps:
      - *erin_asks
      - *submit
      - wait: {checkpoint: parked}
      - click: {user: maria, button: Approve, decision: approve, amount: 30000}
      - wait: {checkpoint: offered}
    checks:
      - *gate
      - *asks_once
      - *no_alert
      - {name: Cancels once, effect: subscription.canceled, exactly: 1}

  - name: Slack refuses the card
    key: cancel-5005
    refs: [sub_erin]
    faults:
      - {when: slack POST /api/chat.postMessage, do: refuse, code: channel_not_found, times: always}
    steps:
      - *erin_asks
      - *submit
      - wait: {checkpoint: handed_over}
    checks:
      - *gate
      - name: Agents are told on the ticket
        effect: ticket.noted
        where: {text: {contains: channel_not_found}}
        exactly: 1

  - name: five writes lose their replies
    key: cancel-5006
    refs: [sub_ana]
    faults:
      - {when: effect ticket.opened, do: lose_reply}
      - {when: effect subscription.canceled, do: lose_reply}
      - {when: effect credit.issued, do: lose_reply}
      - {when: effect ticket.solved, do: lose_reply}
      - {when: effect message.posted, do: lose_reply}
    steps:
      - http: {post: /cancellations, headers: "${staff}", json: {key: "${key}", email: ana@example.com}, expect: 202}
      - wait: {checkpoint: offered}
      - reply: {from: ana@example.com, body: Gift card}
      - wait: {checkpoint: done}
    checks:
      - {name: Opens one ticket, effect: ticket.opened, exactly: 1}
      - {name: Pays $48 in all, effect: money.out, sum: amount, exactly: 4800}
      - {name: Closes with one comment, effect: ticket.replied, where: {text: {contains: We have issued}}, exactly: 1}
      - {name: Tells Slack once, effect: message.posted, exactly: 1}
      - *no_alert

  - name: a reply while the app is down
    key: cancel-5007
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - kill: {settle: true}
      - reply: {from: ana@example.com, body: Credit}
      - start
      - wait: {checkpoint: done}
    checks:
      - {name: The reply is still heard, effect: credit.issued, where: {customer: cus_ana, amount: 4800}, exactly: 1}

  - name: killed just after the refund
    key: cancel-5008
    refs: [sub_ana]
    steps:
      - *ana_asks
      - *submit
      - wait: {checkpoint: offered}
      - fault: {when: stripe POST /v1/refunds, do: kill_after}
      - reply: {from: ana@example.com, body: Refund}
      - wait: {checkpoint: done}
    checks:
      - {name: Refunds once, effect: refund.issued, where: {charge: ch_ana, amount: 4800}, exactly: 1}
      - {name: The case is finished, effect: ticket.solved, exactly: 1}
      - *no_alert
