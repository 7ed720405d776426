from .exact import BOOTSTRAP_METHODS as BOOTSTRAP_METHODS
from .exact import ExactRegion as ExactRegion
from .region_test import draw_replicates as draw_replicates
from .result import METHOD_NAMES as METHOD_NAMES
