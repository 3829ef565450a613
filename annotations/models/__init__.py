from annotations.models.assignments import Assignment, Place
from annotations.models.audit import Action, AuditEntry, Door
from annotations.models.campaigns import Campaign, Invitation, Item, Member, Mode
from annotations.models.datasets import Dataset, Domain, Import, Scale, SubDomain
from annotations.models.decisions import Adjudication, Exclusion
from annotations.models.estimates import Estimate, Fit
from annotations.models.ratings import Comparison, Level, Rating
from annotations.models.texts import Split, Text
from annotations.models.users import Role, Token, User

__all__ = [
    "Action",
    "Adjudication",
    "Assignment",
    "AuditEntry",
    "Campaign",
    "Comparison",
    "Dataset",
    "Domain",
    "Door",
    "Estimate",
    "Exclusion",
    "Fit",
    "Import",
    "Invitation",
    "Item",
    "Level",
    "Member",
    "Mode",
    "Place",
    "Rating",
    "Role",
    "Scale",
    "Split",
    "SubDomain",
    "Text",
    "Token",
    "User",
]
