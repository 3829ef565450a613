from workers.models.jobs import UNFINISHED, Chunk, Job, Kind, State
from workers.models.schedules import Schedule
from workers.models.snapshots import Placement, Snapshot
from workers.models.versions import DefaultModel, ModelVersion, Promotion, TrainedModel

__all__ = [
    "UNFINISHED",
    "Chunk",
    "DefaultModel",
    "Job",
    "Kind",
    "ModelVersion",
    "Placement",
    "Promotion",
    "Schedule",
    "Snapshot",
    "State",
    "TrainedModel",
]
