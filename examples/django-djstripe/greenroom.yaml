format: 1
workflow: {name: django-djstripe, version: "1.0.0"}
seed:
  stripe:
    customers: [{id: cus_ana, name: Ana Ruiz, email: ana@example.com}]
    products: [{id: prod_pro, name: Pro}]
    prices: [{id: price_pro, product: prod_pro, unit_amount: 4800, currency: usd, recurring: {interval: month}}]
vars:
  subscriptions: select id, customer_id, stripe_data ->> 'status' as status from djstripe_subscription
  invoices: select stripe_data ->> 'status' as status, stripe_data ->> 'total' as total from djstripe_invoice
app:
  build: sh build.sh
  setup: .venv/bin/python manage.py migrate --run-syncdb --skip-checks --verbosity 0 && .venv/bin/python manage.py connect_stripe
  command: exec .venv/bin/python manage.py runserver --noreload --skip-checks "127.0.0.1:$PORT"
  processes:
    worker: exec .venv/bin/python manage.py process_webhooks
  ready: /health
  ready_timeout: 2m
  webhooks: {stripe: /stripe/webhook/5f0c2a52-7d0e-4c57-9a3b-1f6d8e4b2c90/}
  env:
    DATABASE: ${GREENROOM_APP_DIR}/shop.db
    THROWAWAY_DATABASE: 1
    WEBHOOK_UUID: 5f0c2a52-7d0e-4c57-9a3b-1f6d8e4b2c90

x-subscribe: &subscribe
  call: {service: stripe, post: /v1/subscriptions, form: {customer: cus_ana, items: [{price: price_pro}]}, expect: 200, save: made}
x-synced: &synced
  http: {get: /access/cus_ana, until: {json.active: true}}
x-backlog: &backlog
  exec:
    command: .venv/bin/python query.py 'select count(*) as waiting from djstripe_webhookeventtrigger where not processed'
    until: {json.0.waiting: 0}

checks:
  - {name: The app moves no money, never: money.out}

scenarios:
  - name: a new subscription and its renewal are synced
    steps:
      - *subscribe
      - *synced
      - advance: {to: {next_billing: "${made.json.id}"}}
      - *backlog
      - exec: {command: ".venv/bin/python query.py ${subscriptions}", save: table}
      - exec: {command: ".venv/bin/python query.py ${invoices}", save: billed}
    checks:
      - name: The table has the subscription
        saved: table
        has: {json: [{id: "${made.json.id}", customer_id: cus_ana, status: active}]}
      - name: The table has both invoices
        saved: billed
        has: {json: [{status: paid, total: 4800}, {status: paid, total: 4800}]}

  - name: a cancellation while the worker is down
    faults:
      - {when: webhook stripe customer.subscription.created, do: duplicate}
      - {when: stripe GET /v1/subscriptions/*, do: kill_after}
    steps:
      - *subscribe
      - *synced
      - *backlog
      - kill: {process: worker}
      - call: {service: stripe, delete: "/v1/subscriptions/${made.json.id}"}
      - exec: {command: ".venv/bin/python query.py ${subscriptions}", save: stale}
      - start: {process: worker}
      - http: {get: /access/cus_ana, until: {json.active: false}}
      - exec: {command: ".venv/bin/python query.py ${subscriptions}", save: table}
    checks:
      - {name: Only the worker syncs, saved: stale, has: {json: [{status: active}]}}
      - {name: The table has the cancellation, saved: table, has: {json: [{id: "${made.json.id}", status: canceled}]}}
