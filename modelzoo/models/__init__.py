from modelzoo.models.dataset import Dataset
from modelzoo.models.pool import Pool, PoolImage
from modelzoo.models.run import Checkpoint, Run

__all__ = ["Checkpoint", "Dataset", "Pool", "PoolImage", "Run"]
