"""The papers' experiments, and our own on speed, run on the real elements."""
