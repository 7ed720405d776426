"""The lab's four analyses, one per module."""
