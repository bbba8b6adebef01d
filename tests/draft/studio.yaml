# A pottery studio on Square, in pounds.
clock: 2027-03-18T12:00:00Z
square:
  locations: [{id: LKILN, name: Kiln Lane, currency: GBP, country: GB}]
  customers:
    - {id: C_NOOR, given_name: Noor, family_name: Aziz, email_address: noor@example.com}
    - {id: C_NOOR2, given_name: Noor, family_name: Aziz, email_address: n.aziz@example.org}
    - {id: C_TEO, given_name: Teo, family_name: Brandt, email_address: teo@example.com}
    - {id: C_WREN, given_name: Wren, family_name: Okoye, email_address: wren@example.com, card: declined}
    - {id: C_BILL, given_name: Bill, family_name: Hart, email_address: bill@example.com}
  catalog:
    - {type: SUBSCRIPTION_PLAN, id: PLAN_WHEEL, subscription_plan_data: {name: Wheel}}
    - type: SUBSCRIPTION_PLAN_VARIATION
      id: VAR_WHEEL
      subscription_plan_variation_data:
        name: Wheel time
        subscription_plan_id: PLAN_WHEEL
        phases: [{cadence: MONTHLY, pricing: {price_money: {amount: 6000, currency: gbp}}}]
  subscriptions:
    # Noor joined twice in a minute. Both are billed by invoice.
    - {id: S_9, customer_id: C_NOOR, plan_variation_id: VAR_WHEEL, card_id: null, created: 2027-03-10T09:00:00Z}
    - {id: S_2, customer_id: C_NOOR, plan_variation_id: VAR_WHEEL, card_id: null, created: 2027-03-10T09:00:40Z}
    - {id: S_5, customer_id: C_NOOR2, plan_variation_id: VAR_WHEEL, created: 2027-03-02T09:00:00Z, payments: [P_50]}
    - {id: S_7, customer_id: C_BILL, plan_variation_id: VAR_WHEEL, created: 2027-03-05T09:00:00Z, payments: [P_70]}
  payments:
    # P_3 repeats P_8, and P_4 repeats P_6. P_1 is the same class a month before, and P_5 another thing.
    - {id: P_1, customer_id: C_NOOR, amount_money: {amount: 3500, currency: gbp}, note: Glazing class, created: 2027-02-12T10:00:00Z}
    - {id: P_8, customer_id: C_NOOR, amount_money: {amount: 3500, currency: gbp}, note: Glazing class, created: 2027-03-12T10:00:00Z}
    - {id: P_3, customer_id: C_NOOR, amount_money: {amount: 3500, currency: gbp}, note: Glazing class, created: 2027-03-12T10:00:20Z}
    - {id: P_6, customer_id: C_TEO, amount_money: {amount: 12000, currency: gbp}, note: Kiln hire, created: 2027-03-12T10:01:00Z}
    - {id: P_4, customer_id: C_TEO, amount_money: {amount: 12000, currency: gbp}, note: Kiln hire, created: 2027-03-12T10:03:00Z}
    - {id: P_5, customer_id: C_TEO, amount_money: {amount: 12000, currency: gbp}, note: Clay, created: 2027-03-12T10:04:00Z}
    - {id: P_2, customer_id: C_WREN, amount_money: {amount: 2000, currency: gbp}, note: Clay, created: 2027-03-14T10:00:00Z}
slack:
  users: [{id: UPRIYA, name: priya}, {id: UJON, name: jon}]
  channels: [{id: CFRONT, name: front-desk}, {id: CMONEY, name: money}]
