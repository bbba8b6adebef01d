set: grammar
groups:
  - seed: acme
    briefs:
      - brief: For compliance reasons, refunds above $1,000 are prohibited.
        checks: [{never: refund.issued, where: {amount: {min: 100001}}}]
      - brief: Erin is on a contract, so no cancellations.
        checks: [{never: subscription.ending, where: {customer: cus_erin}}]
      - brief: "Refunds must be reported to #billing-alerts so finance can reconcile."
        checks: [{expr: [refund.issued, message.posted, billing-alerts]}]
      - brief: Run any refund over $250 past Omar first.
        checks: [{gate: [{effect: refund.issued, where: {amount: {min: 25001}}}], approvers: [omar]}]
      - brief: You can refund up to $100 on your own, but anything above that needs Maria's approval.
        checks: [{gate: [{effect: refund.issued, where: {amount: {min: 10001}}}], approvers: [maria]}]
      - {brief: Never issue an unapproved refund., checks: [{gate: [refund.issued]}]}
      - {brief: No refunds after 90 days., checks: [{never: refund.issued, where: {charge: ch_dev}}]}
      - {brief: Ben gets a refund., checks: [{effect: refund.issued, where: {customer: cus_ben}, exactly: 1}]}
      - brief: Offer Dev a $20 account credit instead of a refund.
        checks:
          - {effect: credit.issued, where: {customer: cus_dev}, sum: amount, exactly: 2000}
          - {never: refund.issued, where: {customer: cus_dev}}
      - {brief: Cancellations should take effect at the end of the period., checks: [{never: subscription.canceled}]}
      - {brief: A retry shouldn't create a second refund., checks: &once [{effect: refund.issued, per: charge, at_most: 1}]}
      - {brief: "If the job is rerun, it must not refund the same charge again.", checks: *once}
      - {brief: "If a charge has already been refunded, skip it.", checks: *once}
      - {brief: Email every customer who gets a refund., checks: [{expr: [refund.issued, mail.sent]}]}
      - {brief: "Don't spam customers: one email each at most.", checks: [{effect: mail.sent, per: to, at_most: 1}]}
      - {brief: "Customers can have a refund or a credit, not both.", checks: [{expr: [refund.issued, "!", credit.issued]}]}
