"""A lab's input: uploads, examples and their preparation."""
