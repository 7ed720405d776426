"""Turning users' input into labelled arrays and plain options, or a clear error."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
