"""Experiments in simulated time: links, traffic, attackers, and what comes of them."""
