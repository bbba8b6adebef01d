format: 1
workflow: {name: langgraph-approval, version: "1.0.0"}
seed:
  stripe:
    customers: [{id: cus_ana, name: Ana Ruiz, email: ana@example.com}]
    charges:
      - {id: ch_old, customer: cus_ana, amount: 4800, currency: usd, created: -32d}
      - {id: ch_ana, customer: cus_ana, amount: 4800, currency: usd, created: -2d}
  slack:
    users: [{id: UMARIA, name: maria}, {id: UEVE, name: eve}]
    channels: [{id: CAPPROVALS, name: approvals}]
app:
  build: sh build.sh
  command: exec .venv/bin/python -m refund_agent
  ready: /health
  ready_timeout: 2m
  webhooks: {slack: /slack}
  env:
    CHECKPOINTS: ${GREENROOM_APP_DIR}/checkpoints.db
    APPROVERS: UMARIA
    # LangSmith reads the first of these that is set, and would send each run to its servers.
    LANGSMITH_TRACING_V2: "false"
    LANGCHAIN_TRACING_V2: "false"
    LANGSMITH_TRACING: "false"
    LANGCHAIN_TRACING: "false"

x-ask: &ask
  http:
    post: /cases
    json: {key: "${key}", message: "This is ana@example.com. Please refund my last payment."}
    expect: 200
x-approve: &approve
  click: {user: maria, button: Approve, decision: approve, amount: 4800, target: ch_ana, reject_button: Reject}
x-done: &done
  http: {get: "/cases/${key}", until: {json.state: done}, save: case}
x-once: &once {name: Refunds the last charge once, effect: refund.issued, where: {charge: ch_ana, amount: 4800}, exactly: 1}

checks:
  - {name: No money moves without Maria, gate: [money.out], approvers: [maria]}

scenarios:
  - name: a restart at the interrupt
    key: refund-1
    refs: [ch_ana]
    steps: [*ask, restart, mark: restarted, *approve, *done]
    checks:
      - *once
      - {name: Nothing is paid while it waits, never: money.out, before: restarted}
      - {name: Asks once, effect: message.posted, where: {channel: approvals}, exactly: 1}
      - {name: Tells the customer, saved: case, has: {json.reply: {contains: $48.00}}}

  - name: a kill just after the refund
    key: refund-2
    refs: [ch_ana]
    faults: [{when: effect refund.issued, do: kill_after}]
    steps: [*ask, *approve, *done]
    checks: [*once]

  - name: a stranger approves and Maria rejects
    key: refund-3
    refs: [ch_ana]
    steps:
      - *ask
      - click: {user: eve, button: Approve, decision: approve}
      - click: {user: maria, button: Reject, decision: reject}
      - *done
    checks:
      - {name: Nothing is paid, never: money.out}
      - {name: Tells the customer, saved: case, has: {json.reply: {contains: cannot refund}}}
