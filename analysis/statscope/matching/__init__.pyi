from .data import GRID_POINTS as GRID_POINTS
from .data import SIMULATED_DOMAIN_SHAPES as SIMULATED_DOMAIN_SHAPES
from .data import TAG_DOMAIN as TAG_DOMAIN
from .problem import MAX_COLUMNS as MAX_COLUMNS
