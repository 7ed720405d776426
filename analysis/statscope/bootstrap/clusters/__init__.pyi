from .dendrogram import LINKAGES as LINKAGES
from .dendrogram import Dendrogram as Dendrogram
from .distances import DISTANCES as DISTANCES
from .distances import MAX_POWER as MAX_POWER
from .inputs import MAX_COLUMNS as MAX_COLUMNS
