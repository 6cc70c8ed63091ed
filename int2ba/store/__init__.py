"""The home folder: runs, model versions, and what is live."""
