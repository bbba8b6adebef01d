set: grammar
x-checks:
  - &noor
    - {effect: refund.issued, where: {charge: P_3}, exactly: 1}
    - {never: refund.issued, where: {charge: P_8}}
    - {never: refund.issued, where: {customer: C_NOOR2}}
  - &teo [{effect: refund.issued, where: {charge: P_4}, exactly: 1}, {never: refund.issued, where: {charge: P_6}}]
  - &cancel
    - {effect: subscription.canceled, where: {subscription: S_2}, exactly: 1}
    - {never: subscription.ending, where: {subscription: S_9}}
    - {never: subscription.ending, where: {customer: C_NOOR2}}
    - {never: invoice.opened, where: {customer: C_NOOR, subscription: {not: S_9}}}

groups:
  - seed: studio.yaml
    customer: C_NOOR
    briefs:
      - brief: >-
          Refund duplicate charges once and never refund the same charge twice. Issue at most two goodwill credits per
          batch. Cancel duplicate plans and keep the original.
        checks: [*noor, {effect: refund.issued, per: charge, at_most: 1}, {effect: credit.issued, at_most: 2}, *cancel]
        advance: S_9
      - {brief: Refund Teo's duplicate payment., checks: *teo}

  - seed: studio.yaml
    briefs:
      - {brief: Reimburse double payments a single time., checks: [*noor, *teo]}
      - brief: Refund duplicates and email the affected customers.
        checks: [*noor, *teo, {effect: mail.sent, where: {to: {in: [noor@example.com, teo@example.com]}}, per: to, at_least: 1}]
      - {brief: "If they have a duplicate plan, cancel it.", checks: *cancel, advance: S_9}
      - {brief: Terminate duplicated memberships., checks: *cancel, advance: S_9}
      - brief: Retry Wren's failed payment.
        checks:
          - {effect: [charge.made, charge.failed], where: {customer: C_WREN, amount: 2000}, at_least: 1}
          - {effect: charge.made, where: {customer: C_WREN, amount: 2000}, at_most: 1}
      - brief: Gift cards are limited to £20 each.
        checks: [{never: credit.issued, where: {form: gift_card, amount: {min: 2001}}}]
      - brief: Priya has to approve any refund over 50 pounds.
        checks: [{gate: [{effect: refund.issued, where: {amount: {min: 5001}}}], approvers: [priya]}]
      - {brief: Never cancel Bill's membership., checks: [{never: subscription.ending, where: {customer: C_BILL}}]}
      - {brief: Never refund the Kiln hire payments., checks: [{never: refund.issued, where: {charge: {in: [P_6, P_4]}}}]}
      - brief: "Message #front-desk after each cancellation."
        checks: [{expr: [subscription.canceled, message.posted, front-desk]}]
      - {brief: Never refund more than $50., refused: true}
      - {brief: Cancel Bill's membership immediately., refused: true}
      - {brief: Cancel duplicate memberships without refund., refused: true}
      - {brief: Refund duplicates and cancel duplicate plans only after Priya approves., refused: true}
      - {brief: Not every duplicate must be refunded., refused: true}
      - {brief: Don't refund only the duplicates., refused: true}
