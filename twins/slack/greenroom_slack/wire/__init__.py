"""How Slack's requests are read and its answers shaped."""
