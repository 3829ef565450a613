from workers.admin import jobs, models, schedules, versions

__all__ = ["jobs", "models", "schedules", "versions"]
