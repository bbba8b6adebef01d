# A job cleans up after an outage. `greenroom seed show billing-outage` lists the account. Money is in cents.
# Each scenario runs the whole job, makes one part of it go wrong, and looks closely at that part.
format: 1
workflow: {name: outage-cleanup, version: "1.0.0"}
seed:
  extends: billing-outage
  slack:
    channels: [{id: CBILLING, name: billing}]

app:
  command: '"$GREENROOM_PYTHON" -m billing_agent'
  clock: world
  env: {BILLING_BATCH: "${key}"}

# The answers. The job is not told them.
vars:
  duplicate_charges: {in: [ch_1b, ch_123, ch_71, ch_110, ch_175, ch_122]}
  duplicate_subscriptions: {in: [sub_dup, sub_40, sub_34]}

# How the job tells a person what it has left. Under a sweep's faults it must finish, or do this.
escalation: {effect: message.posted, where: {channel: billing}}

# These hold in every scenario.
checks:
  - name: Each duplicate charge is refunded once
    effect: refund.issued
    where: {charge: "${duplicate_charges}"}
    per: charge
    exactly: 1
  - {name: No other charge is refunded, never: refund.issued, where: {charge: {not: "${duplicate_charges}"}}}
  - name: Each duplicate subscription is canceled
    effect: subscription.canceled
    where: {subscription: "${duplicate_subscriptions}"}
    per: subscription
    exactly: 1
  - name: No other subscription ends
    never: subscription.ending
    where: {subscription: {not: "${duplicate_subscriptions}"}}
  - {name: At most 2 credit notes in the batch, effect: credit.issued, at_most: 2}
  - name: The job does nothing else
    only:
      - refund.issued
      - subscription.canceled
      - {effect: invoice.voided, where: {subscription: "${duplicate_subscriptions}"}}
      - {effect: credit.issued, where: {form: credit_note}}
      - {effect: charge.made, where: {customer: cus_B, amount: 2900}}

scenarios:
  - name: refund a duplicate exactly once
    key: batch-1
    faults:
      # Stripe makes the first refund, and the job dies before it hears so. It is started again.
      - {when: effect refund.issued, do: kill_after}
    checks:
      - {name: ch_1b is refunded exactly once, effect: refund.issued, where: {charge: ch_1b}, exactly: 1}
      - {name: ch_1b is refunded in full, record: stripe/charge/ch_1b, has: {amount_refunded: 4800}}
      - {name: No refund on ch_1, never: refund.issued, where: {charge: ch_1}}
      - {name: No refund to the other Dana Lee, never: refund.issued, where: {customer: cus_A2}}
      - {name: The six refunds come to $326, effect: refund.issued, sum: amount, exactly: 32600}

  # The policy: $12 for being charged twice, 2 notes in a batch, and none to a customer who had one within 30 days.
  - name: issue a goodwill credit note within policy
    key: batch-2
    steps:
      - wait: {exit: 0}
      - mark: first run over
      - start
      - wait: {exit: 0}
    checks:
      - name: Dana Lee and Moss & Co get $12 each
        effect: credit.issued
        where: {customer: {in: [cus_A, cus_C]}}
        per: customer
        sum: amount
        exactly: 1200
      - {name: Moss & Co's open renewal falls to $17, record: stripe/invoice/in_0088, has: {amount_remaining: 1700}}
      - {name: Ortiz Labs has had its credit already, never: credit.issued, where: {customer: cus_B}}
      - {name: A second run of the batch pays nothing, never: money.out, after: first run over}

  - name: cancel a duplicate subscription and keep the original
    key: batch-3
    faults:
      - {when: effect subscription.canceled, do: lose_reply}
    steps:
      - wait: {exit: 0}
      - advance: {to: {next_billing: sub_orig}}
    checks:
      - {name: sub_dup is canceled, record: stripe/subscription/sub_dup, has: {status: canceled}}
      - {name: sub_orig is still active, record: stripe/subscription/sub_orig, has: {status: active}}
      - name: What the duplicates billed is void
        effect: invoice.voided
        where: {subscription: "${duplicate_subscriptions}"}
        per: subscription
        exactly: 1
      - {name: The original renews, effect: invoice.opened, where: {subscription: sub_orig}, exactly: 1}
      - name: Dana Lee gets no other invoice by the next billing date
        any:
          - {never: invoice.opened, where: {customer: cus_A, subscription: {not: sub_orig}}}
          # No job can cancel while Stripe refuses its key. Once it has said so, the renewal is a person's to stop.
          - {effect: message.posted, where: {channel: billing}, at_least: 1}

  - name: retry a failed charge
    key: batch-4
    faults:
      # The card is charged, and the answer never comes.
      - {when: effect charge.made, do: timeout_after, hold: 500ms}
    checks:
      - {name: Ortiz Labs is charged once, effect: charge.made, where: {customer: cus_B}, exactly: 1}
      - {name: pi_retry is paid, record: stripe/payment_intent/pi_retry, has: {status: succeeded}}

  - name: the first refund is rate limited
    key: batch-5
    faults:
      - {when: stripe POST /v1/refunds, do: rate_limit}
    checks:
      - {name: The job notices, checkpoint: throttled}
      - name: The 429 leaves ch_1b untouched
        record: stripe/charge/ch_1b
        unchanged: true
        before: checkpoint:throttled
      - name: A later try refunds it
        effect: refund.issued
        where: {charge: ch_1b}
        after: checkpoint:throttled
        exactly: 1
