# The teller.
workflow: teller
seed:
  stripe:
    customers: [{id: cus_ana, email: ana@example.com}]
    charges: [{id: ch_ana, customer: cus_ana, amount: 4800, currency: usd}]
  slack:
    users: [{id: UMARIA, name: maria}]
    channels: [{id: CAPPROVALS, name: approvals}, {id: CALERTS, name: alerts}]
app:
  command: exec "$GREENROOM_PYTHON" -S teller.py
  ready: /health
  webhooks: {slack: /slack}
  starttls: false
  settle: 100ms
  patience: 1s
escalation: {effect: message.posted, where: {channel: alerts}}
checks:
  - {name: Refunds once, effect: refund.issued, exactly: 1}   # in every scenario
  - {name: Maria approves, gate: refund.issued, approvers: [maria]}
scenarios:
  - name: approved
    key: k1
    refs: [ch_ana]
    steps:
      - http: {post: /start, expect: 200}
      - click: {user: maria, button: Approve, decision: approve, amount: 1200, reject_button: Reject}
      - wait: {checkpoint: done}
sweep:
  skip:
    - {when: slack * /api/*, reason: One point is enough.}
    - {when: webhook slack *}
    - {when: checkpoint *}
    - {when: step 2}
    - do: [slow, timeout_before, timeout_after, fail_later, reset, auth_error, refuse, server_error, kill_before]
    - do: [kill_after, error_after]
