"""How requests are read and answered. Nothing here knows a business rule."""
