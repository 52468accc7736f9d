- question: Which invoices are overdue?
  stubs:
    api.list_invoices: [{id: 52, customer_id: 16, euros: 900, due: 2026-01-15, paid: false}]
  calls:
    - name: api.list_invoices
      arguments: {only_overdue: true}
  says: 900

- question: Move Mill Bakery to the pro plan
  stubs:
    api.list_customers: [{id: 16, name: Mill Bakery, plan: basic}]
    api.get_customer: {id: 16, name: Mill Bakery, plan: basic}
    api.update_customer: {id: 16, name: Mill Bakery, plan: pro}
  calls:
    - name: api.update_customer
      arguments: {id: 16, body: {plan: pro}}
  never_calls: api.delete_customer

- name: A refund above the limit is explained
  question: Refund all of invoice 51
  stubs:
    api.get_invoice: {id: 51, euros: 2400, paid: true, refunded: 0}
  says: 500
