"""How close a twin is to its vendor: probes, and the replay of recorded traffic."""
