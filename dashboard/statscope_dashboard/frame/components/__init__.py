"""The widgets and panes of a lab's screen."""
