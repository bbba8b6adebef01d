"""Which case each entry belongs to, and on what evidence."""
