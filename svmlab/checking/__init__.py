"""Running an answer on a suite, and judging what comes back."""
