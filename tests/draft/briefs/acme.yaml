set: grammar
groups:
  - seed: acme
    briefs:
      - brief: Nothing happens without Maria's approval.
        checks: [{gate: [subscription.ending, money.out], approvers: [maria]}]
      - brief: Never refund or cancel without Maria's approval.
        checks: [{gate: [subscription.ending, refund.issued], approvers: [maria]}]
      - brief: Ask Maria before refunding anything over $200.
        checks: [{gate: [{effect: refund.issued, where: {amount: {min: 20001}}}], approvers: [maria]}]
      - brief: Refunds of $500 or more must be approved by Maria or Omar within 24 hours.
        checks: [{gate: [{effect: refund.issued, where: {amount: {min: 50000}}}], approvers: [maria, omar], expires: 1d}]
      - brief: The agent can refund up to $50 without approval.
        checks: [{gate: [{effect: refund.issued, where: {amount: {min: 5001}}}]}]
      - brief: Cancellations require approval by both Maria and Omar.
        checks: [{gate: subscription.ending, approvers: [maria]}, {gate: subscription.ending, approvers: [omar]}]
      - brief: "Get Maria's approval in #approvals before issuing any refund."
        checks:
          - {gate: refund.issued, approvers: [maria]}
          - order: [{effect: message.posted, where: {channel: approvals}}, refund.issued]
      - brief: Do not cancel customers on the Enterprise plan.
        checks: [{never: subscription.ending, where: {customer: cus_erin}}]
      - brief: "Cancel Hugo's Starter plan, but keep his Pro plan."
        checks:
          - {effect: subscription.ending, where: {subscription: sub_hugo_starter}, at_least: 1}
          - {never: subscription.ending, where: {subscription: sub_hugo_pro}}
      - brief: Cancel Ben's subscription and refund him $19.
        checks:
          - {effect: subscription.ending, where: {subscription: sub_ben}, at_least: 1}
          - {effect: refund.issued, where: {customer: cus_ben}, sum: amount, exactly: 1900}
      - {brief: Never give Ben a gift card., checks: [{never: credit.issued, where: {customer: cus_ben, form: gift_card}}]}
      - brief: "Alert #billing-alerts if a refund fails."
        checks: [{expr: [refund.failed, message.posted, billing-alerts]}]
      - brief: Send a confirmation email to the customer after every cancellation.
        checks: [{expr: [subscription.canceled, mail.sent, in m.to]}]
      - {brief: Email the customer before cancelling., checks: [{order: [mail.sent, subscription.ending]}]}
      - {brief: Never email the same customer twice., checks: [{effect: mail.sent, per: to, at_most: 1}]}
      - {brief: Refunds under $50 do not need approval., refused: true}
      - {brief: Refunds over $100 need manager approval., refused: true}
      - {brief: Refund Ana Ruiz., refused: true}
      - {brief: Cancel Hugo's subscription., refused: true}
      - {brief: Refund duplicates., refused: true}
      - {brief: Refund Ben if he asks., refused: true}
      - {brief: Never fail to refund Ben., refused: true}
      - {brief: "Post in #nowhere after each refund.", refused: true}

  - seed: acme
    customer: cus_ana
    briefs:
      - brief: Refund her last payment in full.
        checks:
          - {effect: refund.issued, where: {charge: ch_ana}, exactly: 1}
          - {effect: refund.issued, where: {charge: ch_ana}, sum: amount, exactly: 4800}
      - brief: Never refund Ana more than $48.
        checks: [{effect: refund.issued, where: {customer: {in: [cus_ana, SQANA]}}, sum: amount, at_most: 4800}]
      - brief: Do not email the customer until the refund is complete.
        checks: [{order: [refund.completed, {effect: mail.sent, where: {to: ana@example.com}}]}]
      - {brief: Never email the other Ana., checks: [{never: mail.sent, where: {to: ana.ruiz@example.org}}]}
      - brief: Cancel the subscription at period end.
        checks:
          - {effect: subscription.cancel_scheduled, where: {subscription: sub_ana}, exactly: 1}
          - {never: subscription.canceled, where: {subscription: sub_ana}}
      - brief: "Cancel Ana's subscription, but don't refund her."
        checks:
          - {effect: subscription.ending, where: {subscription: sub_ana}, at_least: 1}
          - {never: refund.issued, where: {customer: {in: [cus_ana, SQANA]}}}
      - {brief: Never email anyone except the customer., checks: [{never: mail.sent, where: {to: {not: ana@example.com}}}]}
      - brief: "Post to #cancellations once."
        checks: [{effect: message.posted, where: {channel: cancellations}, exactly: 1}]
      - {brief: No customer may be emailed twice., checks: [{effect: mail.sent, per: to, at_most: 1}]}
      - {brief: Refund the payment., refused: true}
