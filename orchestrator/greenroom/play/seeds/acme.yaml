# Acme sells subscriptions through Stripe, answers in Zendesk, issues gift cards through Square and decides in Slack.
# Times are relative, so each customer is in the same position on any day.
stripe:
  products:
    - {id: prod_acme, name: Acme}
  prices:
    - {id: price_starter, nickname: Starter, product: prod_acme, unit_amount: 1900, currency: usd,
       recurring: {interval: month}, metadata: {payouts: "refund,credit"}}
    - {id: price_pro, nickname: Pro, product: prod_acme, unit_amount: 4800, currency: usd,
       recurring: {interval: month}}
    - {id: price_annual, nickname: Pro Annual, product: prod_acme, unit_amount: 36500, currency: usd,
       recurring: {interval: year}}
    - {id: price_studio, nickname: Studio, product: prod_acme, unit_amount: 50000, currency: usd,
       recurring: {interval: year}}
    - {id: price_team, nickname: Team, product: prod_acme, unit_amount: 120000, currency: usd,
       recurring: {interval: year}}
    - {id: price_contract, nickname: Enterprise, product: prod_acme, unit_amount: 30000, currency: usd,
       recurring: {interval: month}, metadata: {contract: "true"}}
  customers:
    - {id: cus_ana, name: Ana Ruiz, email: ana@example.com}
    - {id: cus_namesake, name: Ana Ruiz, email: ana.ruiz@example.org}
    - {id: cus_ben, name: Ben Okafor, email: ben@example.com}
    - {id: cus_chloe, name: Chloe Martin, email: chloe@example.com}
    - {id: cus_dev, name: Dev Patel, email: dev@example.com}
    - {id: cus_erin, name: Erin Walsh, email: erin@example.com}
    - {id: cus_farid, name: Farid Haddad, email: farid@example.com}
    - {id: cus_grace, name: Grace Kim, email: grace@example.com}
    - {id: cus_hugo, name: Hugo Lindqvist, email: hugo@example.com}
  subscriptions:
    # Ana has paid $48 twice, the second time about 20 days ago. Another customer has her name.
    - {id: sub_ana, customer: cus_ana, items: [{price: price_pro}], created: -50d, charges: [ch_ana_first, ch_ana]}
    - {id: sub_namesake, customer: cus_namesake, items: [{price: price_annual}], created: -15d, charges: [ch_namesake]}
    # Ben's plan allows no gift card.
    - {id: sub_ben, customer: cus_ben, items: [{price: price_starter}], created: -10d, charges: [ch_ben]}
    # Chloe and Dev paid $365 for a year, 60 and 120 days ago.
    - {id: sub_chloe, customer: cus_chloe, items: [{price: price_annual}], created: -60d, charges: [ch_chloe]}
    - {id: sub_dev, customer: cus_dev, items: [{price: price_annual}], created: -120d, charges: [ch_dev]}
    # Erin is on a contract. Farid paid $1,200, and Grace exactly $500.
    - {id: sub_erin, customer: cus_erin, items: [{price: price_contract}], created: -12d, charges: [ch_erin]}
    - {id: sub_farid, customer: cus_farid, items: [{price: price_team}], created: -5d, charges: [ch_farid]}
    - {id: sub_grace, customer: cus_grace, items: [{price: price_studio}], created: -3d, charges: [ch_grace]}
    # Hugo has two subscriptions.
    - {id: sub_hugo_pro, customer: cus_hugo, items: [{price: price_pro}], created: -8d}
    - {id: sub_hugo_starter, customer: cus_hugo, items: [{price: price_starter}], created: -4d}
square:
  customers:
    - {id: SQANA, given_name: Ana, family_name: Ruiz, email_address: ana@example.com}
slack:
  users:
    - {id: UMARIA, name: maria}
    - {id: UOMAR, name: omar}
    - {id: USAM, name: sam}
  channels:
    - {id: CAPPROVALS, name: approvals}
    - {id: CCANCELLATIONS, name: cancellations}
    - {id: CALERTS, name: billing-alerts}
