"""What a shop knows, and the two values that carry every question: a query and a target."""
