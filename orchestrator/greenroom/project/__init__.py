"""Looking at a project: for its starting file, and for advice on wiring it. Nothing of it is run."""
