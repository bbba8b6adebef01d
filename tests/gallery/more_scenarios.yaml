  # Added to the end of the gallery's file, whose checks and anchors they use.
  - name: two accounts with one address
    key: bo
    seed:
      stripe:
        customers: [{name: Bo Chen, email: bo@example.com}, {name: Chen Ltd, email: bo@example.com}]
    steps:
      - ticket: {from: bo@example.com, subject: Down on Monday, save: ticket}
      - say: {<<: *sam, text: "@bot ticket ${ticket.id}: refund $12.00"}
      - wait: {effect: mail.sent, where: {to: oncall@example.com}}

  - name: the period runs out
    key: cy
    refs: [sub_cy]
    seed: *cy
    steps:
      - ticket: {from: cy@example.com, subject: We are moving, save: ticket}
      - say: {<<: *sam, text: "@bot ticket ${ticket.id}: cancel"}
      - click: {<<: *approves, target: sub_cy}
      - wait: {effect: ticket.solved}
      - advance: {to: {next_billing: sub_cy}}

  - name: a long history of payments
    key: bo
    refs: [cus_bo]
    seed:
      stripe:
        customers: [{id: cus_bo, email: bo@example.com}]
        charges: [&paid {customer: cus_bo, amount: 4800, currency: usd}, *paid, *paid, *paid, *paid, *paid, *paid,
                  *paid, *paid, *paid, *paid]
    steps:
      - ticket: {from: bo@example.com, subject: Down on Monday, save: ticket}
      - say: {<<: *sam, text: "@bot ticket ${ticket.id}: refund $12.00"}
      - click: {<<: *approves, amount: 1200}
      - wait: {effect: ticket.solved}
