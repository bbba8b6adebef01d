"""The app under test: its processes, its port and its life cycle."""
