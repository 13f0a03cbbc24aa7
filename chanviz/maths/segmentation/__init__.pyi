from .methods import Segmentation as Segmentation
from .methods import fit_regions as fit_regions
from .methods import segment as segment
from .methods import threshold_model as threshold_model
from .model import RegionModel as RegionModel
from .statistics import dice as dice
from .statistics import region_confusion as region_confusion
from .strokes import with_strokes as with_strokes
