from .checkpoint import CheckpointMismatchError as CheckpointMismatchError
from .legacy_floats import LEGACY_FLOAT_CONVERTERS as LEGACY_FLOAT_CONVERTERS
from .resampling import make_size_grid as make_size_grid
from .scaling import format_support_table as format_support_table
