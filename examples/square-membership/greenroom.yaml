# A club's membership cancellations, in JavaScript. Run `npm install` here first. Money is in cents.
format: 1
workflow: {name: membership, version: "1.0.0"}

seed:
  lag: {refund: 1h}  # so that a refund stays pending until a scenario advances the clock
  square:
    customers:
      - {id: ANA, given_name: Ana, family_name: Ruiz, email_address: ana@example.com}
      - {id: NAMESAKE, given_name: Ana, family_name: Ruiz, email_address: ana.ruiz@example.com}
      - {id: BEN, given_name: Ben, family_name: Okafor, email_address: ben@example.com, card: refund_fails}
    catalog:
      - {type: SUBSCRIPTION_PLAN, id: CLUB, subscription_plan_data: {name: Club}}
      - type: SUBSCRIPTION_PLAN_VARIATION
        id: MONTHLY
        subscription_plan_variation_data:
          name: Monthly
          subscription_plan_id: CLUB
          phases: [{cadence: MONTHLY, pricing: {price_money: {amount: 4800, currency: usd}}}]
    subscriptions:
      - {id: sub_ana, customer_id: ANA, plan_variation_id: MONTHLY, created: -40d, payments: [pay_first, pay_last]}
      - {id: sub_namesake, customer_id: NAMESAKE, plan_variation_id: MONTHLY, created: -12d}
      - {id: sub_ben, customer_id: BEN, plan_variation_id: MONTHLY, created: -5d, payments: [pay_ben]}
  slack:
    users: [{id: UMARIA, name: maria}, {id: USAM, name: sam}]
    channels: [{id: CAPPROVALS, name: approvals}]

app:
  command: node src/app.js
  ready: socket
  webhooks: {square: /hooks/square}
  env: {CLUB_CASES: "${GREENROOM_APP_DIR}/cases.json", CLUB_APPROVERS: UMARIA, CLUB_CHANNEL: CAPPROVALS}

checks:
  - {name: Nothing happens without Maria, gate: [subscription.ending, money.out], approvers: [maria]}
  - {name: The other Ana Ruiz is left alone, never: [subscription.ending, money.out], where: {customer: NAMESAKE}}
  - name: A refund is called complete only once it is
    order: [refund.completed, {effect: mail.sent, where: {subject: Your refund is complete}}]

x-ana: &ana
  key: cancel-sub_ana
  refs: [sub_ana]
  steps:
    - &ask
      command: {user: sam, command: /cancel-membership, text: ana@example.com}
    - &approve
      click: {user: maria, button: Approve, decision: approve, amount: 4800}
    - wait: {checkpoint: refunding}
    - advance: 2h
    - wait: {checkpoint: done}
  checks:
    - {name: Asks once, effect: message.posted, where: {text: {contains: "refund $48.00?"}}, exactly: 1}
    - {name: Cancels once, effect: subscription.cancel_scheduled, where: {subscription: sub_ana}, exactly: 1}
    - {name: Refunds once, effect: money.out, exactly: 1}
    - {name: It is the last payment, effect: refund.completed, where: {charge: pay_last, amount: 4800}, exactly: 1}
    - name: Ana is told once of each step
      effect: mail.sent
      where: {to: ana@example.com, subject: {in: [Your refund is under way, Your refund is complete]}}
      per: subject
      exactly: 1

scenarios:
  - <<: *ana
    name: approved over the socket, across a restart
    steps:
      - *ask
      - wait: {checkpoint: parked}
      - restart
      - *approve
      - wait: {checkpoint: refunding}
      - advance: 2h
      - wait: {checkpoint: done}

  - name: the membership ends with its period
    key: cancel-sub_ana
    refs: [sub_ana]
    steps:
      - *ask
      - *approve
      - wait: {checkpoint: refunding}
      - mark: canceled
      - advance: {to: {next_billing: sub_ana}}
    checks:
      - {name: It runs until then, record: square/subscription/sub_ana, has: {status: ACTIVE}, at: canceled}
      - {name: Then it ends, record: square/subscription/sub_ana, has: {status: CANCELED}}
      - {name: Ana is not charged again, never: charge.made, where: {customer: ANA}}

  - name: a stranger approves, and Maria rejects
    key: cancel-sub_ana
    refs: [sub_ana]
    steps:
      - *ask
      - click: {user: sam, button: Approve, decision: approve}
      - click: {user: maria, button: Reject, decision: reject}
      - wait: {checkpoint: rejected}
    checks:
      - {name: The membership is untouched, record: square/subscription/sub_ana, unchanged: true}
      - {name: The card says so, effect: message.updated, where: {text: {contains: rejected by}}, exactly: 1}

  - name: the refund fails
    key: cancel-sub_ben
    refs: [sub_ben]
    steps:
      - command: {user: sam, command: /cancel-membership ben@example.com}
      - *approve
      - wait: {checkpoint: refunding}
      - advance: 2h
      - wait: {checkpoint: escalated}
    checks:
      - {name: Square fails it, effect: refund.failed, where: {charge: pay_ben}, exactly: 1}
      - {name: A person is told, effect: message.posted, where: {text: {contains: needs a person}}, exactly: 1}

  - <<: *ana
    name: killed after the refund, and a mail loses its reply
    faults:
      - {when: effect refund.issued, do: kill_after}
      - {when: smtp, do: lose_reply}

  - <<: *ana
    name: a forged webhook, then a doubled one
    faults:
      - {when: webhook square refund.created, do: bad_signature}
      - {when: webhook square refund.updated, do: duplicate}
