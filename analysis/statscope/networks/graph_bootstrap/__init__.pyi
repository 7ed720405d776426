from .network import Network as Network
from .network import as_network as as_network
from .schemes import INTERVALS as INTERVALS
from .schemes import SCHEMES as SCHEMES
