"""What changes or copies published results without a run."""
