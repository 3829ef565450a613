"""Which clients may read and score a dataset."""

from collections.abc import Iterable

from django.db import transaction

from annotations.models import Action, Dataset, User
from annotations.services import audit


@transaction.atomic
def set_clients(dataset: Dataset, clients: Iterable[User]) -> None:
    before, after = set(User.objects.filter(granted_datasets=dataset)), set(clients)
    dataset.clients.set(after)
    for client in sorted(before ^ after, key=str):
        if client in after:
            audit.record(Action.DATASET_GRANTED, dataset, f"To {client}.")
        else:
            audit.record(Action.GRANT_WITHDRAWN, dataset, f"From {client}.")
