from annotations.admin import audit, campaigns, data, users

__all__ = ["audit", "campaigns", "data", "users"]
