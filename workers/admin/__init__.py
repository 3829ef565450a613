from workers.admin import jobs, models, queues, schedules, versions

__all__ = ["jobs", "models", "queues", "schedules", "versions"]
