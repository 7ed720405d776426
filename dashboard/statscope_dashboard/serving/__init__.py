"""The parts of the served dashboard that are no lab's: page, address, class and web server."""
