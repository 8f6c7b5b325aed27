"""What long work needs of the machine: outputs that are never half-written, and processes."""
