from .result import TREE_TESTS as TREE_TESTS
from .sites import MAX_TREES as MAX_TREES
