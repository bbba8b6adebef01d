"""Reading a mail, however malformed, for the twins that take one."""
