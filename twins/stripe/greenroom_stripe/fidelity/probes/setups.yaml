setups:
  customer:
    - post: /v1/customers
      form: {email: "probe-${unique}@example.com", name: Greenroom probe}
      save: customer

  default card:
    - post: /v1/customers/${customer.id}
      form: {invoice_settings: {default_payment_method: "${card.id}"}}

  paying customer:
    - use: customer
    - {post: /v1/payment_methods/pm_card_visa/attach, form: {customer: "${customer.id}"}, save: card}
    - use: default card

  failing card:
    - {post: /v1/payment_methods/pm_card_chargeCustomerFail/attach, form: {customer: "${customer.id}"}, save: card}
    - use: default card

  payment:
    - use: paying customer
    - post: /v1/payment_intents
      form:
        amount: 3000
        currency: usd
        customer: ${customer.id}
        payment_method: ${card.id}
        confirm: true
        return_url: https://example.com/back
      save: intent
      expect: {status: succeeded}

  price:
    - {post: /v1/products, form: {name: Probe plan}, save: product}
    - post: /v1/prices
      form: {product: "${product.id}", currency: usd, unit_amount: 2500, recurring: {interval: month}}
      save: price

  subscription:
    - use: paying customer
    - use: price
    - post: /v1/subscriptions
      form: {customer: "${customer.id}", items: [{price: "${price.id}"}]}
      save: subscription
      expect: {status: active}

  draft invoice:
    - use: paying customer
    - {post: /v1/invoiceitems, form: {customer: "${customer.id}", amount: 1000, currency: usd}}
    - {post: /v1/invoices, form: {customer: "${customer.id}", pending_invoice_items_behavior: include}, save: invoice}

  open invoice:
    - use: draft invoice
    - {post: "/v1/invoices/${invoice.id}/finalize", expect: {status: open}}
