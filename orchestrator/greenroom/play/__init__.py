"""Playing a rehearsal: its file and seeds, the steps, the app's processes and the runner."""
