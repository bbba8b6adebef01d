format: 1
workflow: {name: refunds, version: "1.0"}

# What the twins hold when each scenario starts. Money is in minor units.
seed:
  stripe:
    customers: [{id: cus_ana, name: Ana Ruiz, email: ana@example.com}]
    charges: [{id: ch_ana, customer: cus_ana, amount: 4800, currency: usd, created: -2d}]

# Your app gets PORT, STRIPE_BASE_URL, STRIPE_API_KEY and the other twins' wiring in its environment.
app:
  command: python app.py  # run by the shell, in this file's folder
  ready: /health          # leave this out for a job that runs and exits

# These hold for every scenario.
checks:
  - {name: No subscription ends, never: subscription.ending}

scenarios:
  - name: a repeated request refunds once
    key: refund-1001  # names this case across all services
    refs: [ch_ana]
    steps:
      - http: {post: /refunds, json: {key: "${key}", charge: ch_ana, amount: 1200}}
      - restart
      - http: {post: /refunds, json: {key: "${key}", charge: ch_ana, amount: 1200}}
    checks:
      - {name: One refund, effect: refund.issued, where: {charge: ch_ana, amount: 1200}, exactly: 1}
