from .classes import CaseControlGroups as CaseControlGroups
from .classes import order_classes as order_classes
from .design import as_design as as_design
from .edges import EdgeColumns as EdgeColumns
from .edges import find_adjacency_matrix as find_adjacency_matrix
from .edges import infer_edge_columns as infer_edge_columns
from .preparation import get_transposed_names as get_transposed_names
