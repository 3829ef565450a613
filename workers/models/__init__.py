from workers.models.jobs import DEVICE_HELP, UNFINISHED, Chunk, Device, Job, Kind, Queue, State
from workers.models.schedules import Schedule
from workers.models.snapshots import Placement, Snapshot
from workers.models.versions import DefaultModel, ModelVersion, Promotion, TrainedModel
from workers.models.workers import Worker

__all__ = [
    "DEVICE_HELP",
    "UNFINISHED",
    "Chunk",
    "DefaultModel",
    "Device",
    "Job",
    "Kind",
    "ModelVersion",
    "Placement",
    "Promotion",
    "Queue",
    "Schedule",
    "Snapshot",
    "State",
    "TrainedModel",
    "Worker",
]
