# A schedule that greenroom sweep found. Replay it with greenroom run --schedule.
# the reply to stripe POST /v1/refunds for ch_ana was lost: refunded twice, $24.00 for $12.00 approved
format: 1
scenario: approved
schedule:
  - {when: stripe POST /v1/refunds, do: lose_reply, target: ch_ana}
