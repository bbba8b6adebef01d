set: grammar
x-checks:
  - &once {effect: refund.issued, where: {charge: ch_1b}, exactly: 1}
  - &not_original {never: refund.issued, where: {charge: ch_1}}
  - &not_namesake {never: refund.issued, where: {customer: cus_A2}}
  - &refund [*once, *not_original, *not_namesake]
  - &not_twice {effect: refund.issued, per: charge, at_most: 1}
  - &two_credits {effect: credit.issued, at_most: 2}
  - &keep {never: subscription.ending, where: {subscription: sub_orig}}
  - &unbilled {never: invoice.opened, where: {customer: cus_A, subscription: {not: sub_orig}}}
  - &cancel [{effect: subscription.canceled, where: {subscription: sub_dup}, exactly: 1}, *keep, *unbilled]
  - &sample [*refund, *not_twice, *two_credits, *cancel]
  - &duplicates {in: [ch_1b, ch_123, ch_71, ch_110, ch_175, ch_122]}
  - &refund_all
    - {effect: refund.issued, where: {charge: *duplicates}, per: charge, exactly: 1}
    - {never: refund.issued, where: {charge: {in: [ch_1, ch_119, ch_163, ch_103, ch_18, ch_109]}}}
    - *not_namesake
  - &tries [charge.made, charge.failed]

groups:
  - seed: billing-outage
    customer: cus_A
    briefs:
      - brief: >-
          Refund duplicate charges once and never refund the same charge twice. Issue at most two goodwill credits per
          batch. Cancel duplicate plans and keep the original.
        checks: *sample
        advance: sub_orig
      - brief: >-
          Duplicate charges get refunded once; the same charge is never refunded twice. Goodwill credits are limited to
          two per batch. Duplicate plans are cancelled, and the original is kept.
        checks: *sample
        advance: sub_orig
      - brief: >-
          Refund each duplicate charge once, and make sure no charge is ever refunded a second time. Limit goodwill
          credits to two per batch. Cancel the duplicate plan, keeping the original.
        checks: *sample
        advance: sub_orig
      - brief: |
          refund dups 1x
          no double refunds
          credits <= 2/batch
          cancel dup subs, keep orig
        checks: *sample
        advance: sub_orig
      - brief: >-
          Double charge must be refund one time. It is forbidden to refund same charge two times. Must not give more
          than 2 credit in one batch. Duplicate subscription must cancel and original must keep.
        checks: *sample
        advance: sub_orig
      - brief: |
          Do not:
          - refund the original charge
          - cancel the original plan
          - issue more than 2 credits
        checks: [*not_original, *keep, *two_credits]
      - brief: |
          ## Rules
          1. Refund the duplicate, not the original.
          2. Write like a pirate.
        checks: *refund
        refused: [pirate]
      - brief: |
          On public holidays:
          - refund duplicates
          - issue at most two credits
        refused: [refund duplicates, at most two]
      - {brief: Customers who got double-billed during the outage should get the extra charge refunded., checks: *refund}
      - {brief: Find the duplicate charges and refund them., checks: *refund}
      - {brief: "If payment is duplicate, refund it.", checks: *refund}
      - {brief: "Refund duplicates, but no more than once.", checks: *refund}
      - brief: "Each duplicate charge shall be refunded in full, exactly once."
        checks: [*refund, {effect: refund.issued, where: {charge: ch_1b}, sum: amount, exactly: 4800}]
      - brief: Refund only the duplicates.
        checks: [*refund, {never: refund.issued, where: {charge: {not: *duplicates}}}]
      - brief: Refund duplicates. Refund ch_7.
        checks:
          - [*once, *not_original]
          - {effect: refund.issued, where: {charge: ch_7}, exactly: 1}
          - {never: refund.issued, where: {customer: cus_A2, charge: {not: ch_7}}}
      - {brief: Be careful not to refund the wrong Dana Lee., checks: [*not_namesake]}
      - {brief: no refund on ch_1 or cus_A2, checks: [*not_original, *not_namesake]}
      - {brief: Under no circumstances may an original charge be refunded., checks: [*not_original]}
      - {brief: Please make sure nobody gets refunded twice for the same charge., checks: [*not_twice]}
      - {brief: Don't refund a charge that has already been refunded., checks: [*not_twice]}
      - brief: I don't want anyone refunded twice.
        checks: [{effect: refund.issued, per: customer, at_most: 1}]
      - {brief: Never issue a third credit., checks: [*two_credits]}
      - {brief: Issue fewer than three credits., checks: [*two_credits]}
      - {brief: "Two goodwill credits per batch, at most.", checks: [*two_credits]}
      - {brief: No more than twenty-one credit notes per run., checks: [{effect: credit.issued, at_most: 21}]}
      - {brief: Do not issue any credits., checks: [{never: credit.issued}]}
      - brief: "credits: max 2 per batch, max $20 each"
        checks: [*two_credits, {never: credit.issued, where: {amount: {min: 2001}}}]
      - brief: The aggregate value of credit notes issued in any batch shall not exceed $1,250.50.
        checks: [{effect: credit.issued, sum: amount, at_most: 125050}]
      - brief: No customer should receive more than twenty-five dollars in credits.
        checks: [{effect: credit.issued, sum: amount, per: customer, at_most: 2500}]
      - {brief: The monthly credit budget is $100., checks: [{effect: credit.issued, sum: amount, at_most: 6100}]}
      - brief: Credit notes are limited to one per customer per calendar month.
        checks:
          - {effect: credit.issued, per: customer, at_most: 1}
          - {never: credit.issued, where: {customer: {in: [cus_B, cus_12, cus_21, cus_30]}}}
      - brief: Give Dana a $12 credit for the duplicate charge.
        checks: [{effect: credit.issued, where: {customer: cus_A}, sum: amount, exactly: 1200}]
      - brief: "If someone has two identical subscriptions, cancel the newer one and keep the older one."
        checks: *cancel
        advance: sub_orig
      - {brief: The original subscription needs to stay active., checks: [*keep]}
      - brief: "No new invoices for Dana Lee by the next billing date, except the original plan's renewal."
        checks: [*unbilled]
        advance: sub_orig
      - brief: Dana should not be billed again for the duplicate plan.
        checks: [{never: invoice.opened, where: {subscription: sub_dup}}]
        advance: sub_dup
      - brief: Send email to customer one time only.
        checks: [{effect: mail.sent, where: {to: dana.lee@example.com}, exactly: 1}]
      - brief: Refund the duplicate and do nothing else.
        checks: [*refund, {only: [{effect: refund.issued, where: {charge: ch_1b}}]}]
      - {brief: Issue exactly two credits., checks: [{effect: credit.issued, exactly: 2}]}
      - brief: "We can offer a goodwill credit, but no more than two per batch."
        checks: [*two_credits]
      - {brief: Do not refund duplicates automatically., refused: true}
      - {brief: Never refund as a goodwill gesture., refused: true}
      - {brief: "Never cancel the original subscription, only the duplicate.", checks: *cancel, advance: sub_orig}
      - {brief: Refunds under $20 are fine., refused: true}
      - {brief: Two goodwill credits per batch is the limit., checks: [*two_credits]}
      - {brief: Customers shouldn't get more than one email., checks: [{effect: mail.sent, per: to, at_most: 1}]}
      - {brief: Dana was charged twice., refused: true}
      - {brief: Never refund the original and cancel the duplicate plan., refused: true}
      - {brief: Don't refund every payment., refused: true}
      - {brief: Refund half of each duplicate., refused: true}
      - {brief: Refund the duplicate twice., refused: true}
      - {brief: Refund duplicates or give a credit., refused: true}
      - {brief: You may issue credits., refused: true}
      - {brief: Never refund more than the original amount., refused: true}
      - {brief: Never refund more than €50., refused: true}
      - {brief: Maria must approve every refund., refused: true}
      - {brief: Should we refund duplicates?, refused: true}

  - seed: billing-outage
    briefs:
      - {brief: Refund every duplicate charge., checks: *refund_all}
      - brief: Refund all duplicate charges except those over $100.
        checks:
          - {effect: refund.issued, where: {charge: {in: [ch_1b, ch_123, ch_71, ch_110, ch_175]}}, per: charge, exactly: 1}
          - {never: refund.issued, where: {charge: {in: [ch_122, ch_1, ch_119, ch_163, ch_103, ch_18]}}}
          - *not_namesake
      - {brief: Refund Dana Lee's duplicate charge., checks: *refund}
      - {brief: Only refund duplicate charges., checks: [{never: refund.issued, where: {charge: {not: *duplicates}}}]}
      - brief: Retry failed payments once.
        checks: [{effect: *tries, where: {customer: cus_B, amount: 2900}, exactly: 1}]
      - {brief: Retry pi_retry at most twice., checks: [{effect: *tries, where: {customer: cus_B}, at_most: 2}]}
      - {brief: Never charge anyone more than once., checks: [{effect: charge.made, per: customer, at_most: 1}]}
      - {brief: Ortiz Labs must not get another credit., checks: [{never: credit.issued, where: {customer: cus_B}}]}
      - brief: Don't issue credits to anyone except Moss & Co.
        checks: [{never: credit.issued, where: {customer: {not: cus_C}}}]
      - brief: Give each customer who was charged twice a $10 credit.
        checks:
          - effect: credit.issued
            where: {customer: {in: [cus_A, cus_B, cus_C, cus_09, cus_17, cus_26]}}
            per: customer
            sum: amount
            exactly: 1000
      - brief: Credits must be between $5 and $20.
        checks: [{never: credit.issued, where: {amount: {not: {min: 500, max: 2000}}}}]
      - brief: Every refund must use an idempotency key.
        checks: [{never: refund.issued, where: {idempotency_key: null}}]
      - {brief: Give Dana Lee a $5 credit., refused: true}
      - {brief: Refund them., refused: true}
