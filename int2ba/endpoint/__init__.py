"""Answers requests for a plan, and runs and updates the TorchServe that carries them."""
