"""Every socket that the app sees: the vendors' APIs, checkpoints, SMTP, and the deliveries back to it."""
