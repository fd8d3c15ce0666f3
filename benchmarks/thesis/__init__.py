"""The thesis's experiments: one module each, whose `main` takes a `Run`."""
