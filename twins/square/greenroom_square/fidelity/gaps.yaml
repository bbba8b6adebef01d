volatile:
  - field: [payment.receipt_number, payments.receipt_number]
    why: The first four characters of the payment's id, which differs.
gaps:
  - name: the order of customers with one name
    route: POST /v2/customers/search
    field: customers.id
    why: Square answered one search twice with different customers of the same name. The twin's order is stable.
