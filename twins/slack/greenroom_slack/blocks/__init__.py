"""Block Kit: what Slack accepts, what it fills in, and what a person reads."""
