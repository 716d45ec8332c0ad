"""Deliberate faults, and what must catch each. scripts/mutate runs them."""
