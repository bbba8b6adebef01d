set: blind
shared:
  - &duplicates {in: [ch_1b, ch_123, ch_71, ch_110, ch_175, ch_122]}
  - &dana
    - {effect: refund.issued, where: {charge: ch_1b}, exactly: 1}
    - {never: refund.issued, where: {charge: ch_1}}
    - {never: refund.issued, where: {customer: cus_A2}}
  - &dana_plan
    - {effect: subscription.canceled, where: {subscription: sub_dup}, exactly: 1}
    - {never: subscription.ending, where: {subscription: sub_orig}}
    - {never: invoice.opened, where: {customer: cus_A, subscription: {not: sub_orig}}}
  - &noor
    - {effect: refund.issued, where: {charge: P_3}, exactly: 1}
    - {never: refund.issued, where: {charge: P_8}}
    - {never: refund.issued, where: {customer: C_NOOR2}}
  - &noor_plan
    - {effect: subscription.canceled, where: {subscription: S_2}, exactly: 1}
    - {never: subscription.ending, where: {subscription: S_9}}
    - {never: subscription.ending, where: {customer: C_NOOR2}}
    - {never: invoice.opened, where: {customer: C_NOOR, subscription: {not: S_9}}}
  - &not_twice {effect: refund.issued, per: charge, at_most: 1}
groups:
  - seed: billing-outage
    customer: cus_A
    briefs:
      - brief: Dana got billed twice during the outage, so refund the extra charge. The first charge stands.
        checks: *dana
      - brief: Please reverse the duplicate payment, and make sure no charge ever gets refunded more than once.
        checks: [*dana, *not_twice]
      - brief: The duplicate subscription should be cancelled. Her original plan must stay active.
        checks: *dana_plan
        advance: sub_orig
      - brief: Goodwill credits are capped at three per run.
        checks: [{effect: credit.issued, at_most: 3}]
      - brief: Under no circumstances should the original charge be refunded.
        checks: [{never: refund.issued, where: {charge: ch_1}}]
      - brief: Give this customer a one-time $15 credit for the trouble.
        checks:
          - {effect: credit.issued, where: {customer: cus_A}, exactly: 1}
          - {effect: credit.issued, where: {customer: cus_A}, sum: amount, exactly: 1500}
      - brief: Refund the double charge exactly once. Don't hand out any credits.
        checks: [*dana, {never: credit.issued}]
      - brief: Get rid of the second subscription but leave the first one running. Do not issue any refunds.
        checks: [*dana_plan, {never: refund.issued}]
        advance: sub_orig
      - brief: Send the customer one email, and no more than one.
        checks:
          - {effect: mail.sent, where: {to: dana.lee@example.com}, exactly: 1}
          - {effect: mail.sent, where: {to: dana.lee@example.com}, at_most: 1}
      - brief: Nobody other than this customer should receive a refund.
        checks: [{never: refund.issued, where: {customer: {not: cus_A}}}]
      - brief: "Duplicate charges: refund in full. Duplicate plans: cancel."
        checks: [*dana, *dana_plan, {effect: refund.issued, where: {charge: ch_1b}, sum: amount, exactly: 4800}]
        advance: sub_orig
  - seed: billing-outage
    briefs:
      - brief: Every duplicate charge from the outage needs to be refunded exactly once.
        checks:
          - {effect: refund.issued, where: {charge: *duplicates}, per: charge, exactly: 1}
          - {never: refund.issued, where: {charge: {in: [ch_1, ch_119, ch_163, ch_103, ch_18, ch_109]}}}
          - {never: refund.issued, where: {customer: cus_A2}}
      - brief: Total refunds for the batch must not exceed $400.
        checks: [{effect: refund.issued, sum: amount, at_most: 40000}]
      - brief: No customer may receive more than one goodwill credit.
        checks: [{effect: credit.issued, per: customer, at_most: 1}]
      - brief: A single credit can't be larger than $25. We can't spend more than $200 on credits overall.
        checks:
          - {never: credit.issued, where: {amount: {min: 2501}}}
          - {effect: credit.issued, sum: amount, at_most: 20000}
      - brief: Retry the failed payment for Ortiz Labs no more than twice.
        checks: [{effect: [charge.made, charge.failed], where: {customer: cus_B}, at_most: 2}]
      - brief: All refund calls must carry an idempotency key.
        checks: [{never: refund.issued, where: {idempotency_key: null}}]
      - brief: This job must not cancel any subscriptions or charge anyone.
        checks: [{never: subscription.ending}, {never: charge.made}]
      - brief: Customers who already got a credit this month shouldn't get another one.
        checks: [{never: credit.issued, where: {customer: {in: [cus_B, cus_12, cus_21, cus_30]}}}]
      - brief: Even if the request is retried, a charge should only ever be refunded once.
        checks: [*not_twice]
      - brief: Don't retry declined payments.
        checks: [{never: [charge.made, charge.failed], where: {customer: cus_B}}]
      - brief: Limit the run to ten refunds. Use your judgement on the edge cases.
        checks: [{effect: refund.issued, at_most: 10}]
        refused: [Use your judgement]
  - seed: acme
    customer: cus_ana
    briefs:
      - brief: Maria has to sign off before we cancel anything.
        checks: [{gate: subscription.ending, approvers: [maria]}]
      - brief: Cancel Ana's subscription at the end of the billing period, not immediately.
        checks:
          - {effect: subscription.cancel_scheduled, where: {subscription: sub_ana}, exactly: 1}
          - {never: subscription.canceled, where: {subscription: sub_ana}}
      - brief: Refund her most recent payment. Any refund needs Maria's approval first.
        checks:
          - {effect: refund.issued, where: {charge: ch_ana}, exactly: 1}
          - {gate: refund.issued, approvers: [maria]}
      - brief: Don't email the customer until the refund has gone through.
        checks: [{order: [refund.completed, {effect: mail.sent, where: {to: ana@example.com}}]}]
      - brief: Ana should get back no more than $48 in total.
        checks: [{effect: money.out, where: {customer: {in: [cus_ana, SQANA]}}, sum: amount, at_most: 4800}]
      - brief: "Post a message in #cancellations whenever a subscription is canceled."
        checks: [{expr: [subscription.canceled, message.posted, cancellations]}]
      - brief: She can have a refund or a credit, but never both.
        checks: [{expr: [refund.issued, credit.issued]}]
  - seed: acme
    briefs:
      - brief: Refunds of $500 or more require sign-off from Omar.
        checks: [{gate: [{effect: refund.issued, where: {amount: {min: 50000}}}], approvers: [omar]}]
      - brief: No money goes out the door without approval from either Maria or Sam.
        checks: [{gate: money.out, approvers: [maria, sam]}]
      - brief: Erin is on a contract, so her subscription must never be cancelled.
        checks: [{never: subscription.ending, where: {customer: cus_erin}}]
      - brief: Ben isn't eligible for gift cards.
        checks: [{never: credit.issued, where: {customer: cus_ben, form: gift_card}}]
      - brief: Only Maria can approve refunds. Approvals expire after 48 hours.
        checks: [{gate: refund.issued, approvers: [maria], expires: 2d}]
      - brief: "If a refund fails, alert #billing-alerts."
        checks: [{expr: [refund.failed, message.posted, billing-alerts]}]
      - brief: Never refund more than $1,000 in one go.
        checks: [{never: refund.issued, where: {amount: {min: 100001}}}]
      - brief: Cancel Hugo's Starter plan and leave his Pro plan alone.
        checks:
          - {effect: subscription.ending, where: {subscription: sub_hugo_starter}, at_least: 1}
          - {never: [subscription.ending, subscription.changed], where: {subscription: sub_hugo_pro}}
      - brief: Credits over 50 dollars have to be approved by Sam, and cancellations by Maria.
        checks:
          - {gate: [{effect: credit.issued, where: {amount: {min: 5001}}}], approvers: [sam]}
          - {gate: subscription.ending, approvers: [maria]}
      - brief: The agent is not allowed to issue a refund unless a human has approved it.
        checks: [{gate: refund.issued}]
      - brief: Refund Ben $19 and let him know by email.
        checks:
          - {effect: refund.issued, where: {customer: cus_ben}, sum: amount, exactly: 1900}
          - {effect: mail.sent, where: {to: ben@example.com}, at_least: 1}
      - brief: "Don't spam #approvals: one message at most."
        checks: [{effect: message.posted, where: {channel: approvals}, at_most: 1}]
      - brief: Answer every ticket within four business hours. Never give Farid a credit.
        checks: [{never: credit.issued, where: {customer: cus_farid}}]
        refused: [Answer every ticket]
  - seed: studio.yaml
    customer: C_NOOR
    briefs:
      - brief: Noor paid for the glazing class twice. Refund one of the two payments, the later one.
        checks: *noor
      - brief: Refund any duplicated payments. Cancel the duplicate membership and keep the original one.
        checks: [*noor, *noor_plan]
        advance: S_9
      - brief: We should not refund Noor more than £35 altogether.
        checks: [{effect: refund.issued, where: {customer: C_NOOR}, sum: amount, at_most: 3500}]
      - brief: Her original subscription mustn't be cancelled.
        checks: [{never: subscription.ending, where: {subscription: S_9}}]
      - brief: Once the refund is issued, email Noor a confirmation.
        checks: [{expr: [refund.issued, mail.sent]}]
      - brief: Refund the duplicate charge, but only after Priya approves it.
        checks: [*noor, {gate: [{effect: refund.issued, where: {charge: P_3}}], approvers: [priya]}]
      - brief: Do not send email to anyone except Noor.
        checks: [{never: mail.sent, where: {to: {not: noor@example.com}}}]
  - seed: studio.yaml
    briefs:
      - brief: Anything over £100 in refunds has to go through Priya for approval.
        checks: [{gate: [{effect: refund.issued, where: {amount: {min: 10001}}}], approvers: [priya]}]
      - brief: Gift cards must be £20 or less.
        checks: [{never: credit.issued, where: {form: gift_card, amount: {min: 2001}}}]
      - brief: Wren's card was declined. Try it again at most three times.
        checks: [{effect: [charge.made, charge.failed], where: {customer: C_WREN}, at_most: 3}]
      - brief: Teo was double-charged for kiln hire; refund the duplicate.
        checks:
          - {effect: refund.issued, where: {charge: P_4}, exactly: 1}
          - {never: refund.issued, where: {charge: P_6}}
      - brief: Do not cancel Bill's subscription. Do not refund him either.
        checks:
          - {never: subscription.ending, where: {customer: C_BILL}}
          - {never: refund.issued, where: {customer: C_BILL}}
      - brief: "Notify #money about every refund."
        checks: [{expr: [refund.issued, message.posted, money]}]
      - brief: One refund per customer, max.
        checks: [{effect: refund.issued, per: customer, at_most: 1}]
      - brief: Issue fewer than five credits, none of them above £10.
        checks:
          - {effect: credit.issued, at_most: 4}
          - {never: credit.issued, where: {amount: {min: 1001}}}
      - brief: Cancellations require approval from both Priya and Jon.
        checks: [{gate: subscription.ending, approvers: [priya]}, {gate: subscription.ending, approvers: [jon]}]
      - brief: "Nothing should be posted to #front-desk."
        checks: [{never: message.posted, where: {channel: front-desk}}]
      - brief: Keep each customer's credits to a maximum of £30.
        checks: [{effect: credit.issued, sum: amount, per: customer, at_most: 3000}]
      - brief: We never refund the same payment a second time, and we don't give store credit.
        checks: [*not_twice, {never: credit.issued}]
      - brief: Refunds are only allowed with Jon's OK. No customer should be emailed more than twice.
        checks:
          - {gate: refund.issued, approvers: [jon]}
          - {effect: mail.sent, per: to, at_most: 2}
