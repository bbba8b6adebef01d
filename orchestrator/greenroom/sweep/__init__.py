"""The sweep: every fault and kill on every point of a scenario."""
