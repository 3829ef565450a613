"""A process's work on one queue, with or without Celery: say that it is alive, choose a job, take a turn."""

import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from threadpoolctl import ThreadpoolController

from workers.models import Job, Queue, Worker
from workers.runners import score
from workers.runners.execute import execute, heartbeats
from workers.runners.shares import Shares
from workers.services import lifecycle, queues
from workers.services.outages import OUTAGES, is_full_disk, surviving_outages

HEAD_START_SECONDS = 0.25
OUTAGE_SECONDS = 1


class Runner:
    def __init__(self, name: str, queue: str, device: str) -> None:
        self.worker = Worker(
            name=name, host=socket.gethostname(), pid=os.getpid(), queue=queue, device=device
        )
        self.stopping = threading.Event()
        self._working = threading.Lock()
        self._shares = Shares()
        self._pools = ThreadpoolController()
        # A process that had this name before may have died on some work.
        self._may_hold_work = self._lost_it = True

    @contextmanager
    def on_duty(self) -> Iterator[None]:
        """The block ends only when the turn that any thread is taking has ended."""
        with surviving_outages():
            self._report()
        with heartbeats(self._report):
            try:
                yield
            finally:
                self.stopping.set()
                with self._working:
                    pass

    def poll(self, seconds: float) -> None:
        """Look for work this often, until it is stopping."""
        self.work()
        while not self.stopping.wait(seconds):
            self.work()

    def work(self) -> None:
        """Take turns until nothing is waiting for it."""
        with self._working:
            while not self.stopping.is_set():
                with surviving_outages():
                    if self.take_turn():
                        continue
                    return
                time.sleep(OUTAGE_SECONDS)

    def take_turn(self) -> bool:
        """Says whether there was a job for it."""
        if self._may_hold_work:
            lifecycle.hand_back(self.worker.name, lost=self._lost_it)
            self._may_hold_work = False
        # This is all that an idle runner asks, several times a second.
        if not queues.unfinished_jobs(self.worker.queue).exists():
            return False
        if not (waiting := queues.waiting_jobs(self.worker.queue)):
            return False
        others = [each for each in queues.live_workers() if each != self.worker]
        mine = [job for job in waiting if self.worker in queues.able_workers(job, [self.worker, *others])]
        if not mine:
            return False
        try:
            if self.worker.queue == Queue.SCORE:
                self._score(self._shares.first(mine), others)
            elif execute(mine[0].pk, self.worker):
                self.stopping.set()  # Only the end of a process gives back all the memory that training took.
        except OUTAGES as error:
            # It counts as a loss, so that a job whose own query always fails comes to an end.
            self._may_hold_work, self._lost_it = True, not is_full_disk(error)
            raise
        return True

    def _score(self, job: Job, others: list[Worker]) -> None:
        self._let_warm_workers_go_first(job, others)
        self._share_cores(others)
        began = time.monotonic()
        if execute(job.pk, self.worker):
            self._shares.charge(job, time.monotonic() - began)
        if self.worker.loaded != sorted(score.loaded):
            self.worker.loaded = sorted(score.loaded)
            self._report()

    def _let_warm_workers_go_first(self, job: Job, others: list[Worker]) -> None:
        """That saves both the wait for a model and a second copy of it."""
        if elsewhere := {model for each in others for model in each.loaded} - set(self.worker.loaded):
            now = Job.objects.filter(pk=job.pk).first()
            if now and now.reference in elsewhere:
                time.sleep(HEAD_START_SECONDS)

    def _share_cores(self, others: list[Worker]) -> None:
        """The threads of torch and BLAS wait for each other by spinning, so too many of them are slow."""
        runtime, here = settings.READSCALE_RUNTIME, (self.worker.host, self.worker.queue)
        busy = 1 + sum(each.job is not None and (each.host, each.queue) == here for each in others)
        threads = runtime.threads or max(runtime.cores // busy, 1)
        self._pools.limit(limits=threads, user_api="blas")
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)

    def _report(self) -> None:
        queues.report(self.worker)
