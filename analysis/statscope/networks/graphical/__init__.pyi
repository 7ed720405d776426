from .recovery import index_reference_edges as index_reference_edges
from .sample import Sample as Sample
from .sample import as_sample as as_sample
