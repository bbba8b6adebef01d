"""The pages: their routes, on the control port or under `greenroom open`."""
