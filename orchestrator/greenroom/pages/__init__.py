"""What the pages show, and the templates that the service and receipt.html share. Nothing here does any I/O."""
