"""One module to a form of check. Each says what the trace shows; `verdicts` decides what follows from that."""
