"""Modern statistical inference: arrays or tables in, result dataclasses out.

The public names are listed in __init__.pyi. Each loads on first use, with what its method needs.
"""

from importlib.metadata import version

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = version("statscope")
