"""What a person does in Slack: a file to an action."""
