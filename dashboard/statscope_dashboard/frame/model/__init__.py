"""The lab contract: settings, analyses and a lab's state."""
