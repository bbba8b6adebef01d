"""The world, its records and its trace, and the protocol that a twin meets."""
