"""A receipt's folder: writing it, reading it and verifying it. docs/receipts.md gives the formats."""
