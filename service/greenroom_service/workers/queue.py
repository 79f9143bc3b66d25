"""The rq queue, and the thread that works it. Jobs carry ids only."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from time import monotonic
from typing import Any

from redis.exceptions import RedisError
from rq import Queue, SimpleWorker
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty

from greenroom_service.redis.topology import Topology
from greenroom_service.workers.dispatcher import Item

NAME = "greenroom"
JOB_SIZE = 256
JOB_SECONDS = 10  # by then its leases have ended, and its ids are in another job
# With more jobs waiting, claim nothing. A job costs milliseconds however little it holds, so work
# that waits to be claimed together is done sooner than work that queues up in small jobs.
BACKLOG = 1

_perform: ContextVar[Callable[[list[Item]], None]] = ContextVar("perform")

logger = logging.getLogger(__name__)


def attend(items: list[Item]) -> None:
    """The one job."""
    _perform.get()(items)


def _is_news(record: logging.LogRecord) -> bool:
    """rq reports an outage four times a second. The dispatcher says it once."""
    causes = (*(record.exc_info or ()), *(record.args or ()))
    return not any(isinstance(cause, RedisError) for cause in causes)


logging.getLogger("rq.worker").addFilter(_is_news)


class _Worker(SimpleWorker):
    death_penalty_class = TimerDeathPenalty  # alarms reach only the main thread
    max_connection_wait_time = 0.25
    log_result_lifespan = False
    _beat_at = 0.0

    @property
    def connection_timeout(self) -> int:
        """rq would wait ten seconds more for a frozen Redis, long after it had been replaced."""
        return self.dequeue_timeout + 1

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        """rq beats several times a job, and each is a round trip and an fsync."""
        if pipeline is not None or monotonic() >= self._beat_at:
            super().heartbeat(timeout, pipeline)
            if pipeline is None:
                self._beat_at = monotonic() + 1

    def set_state(self, state: str, pipeline: Any = None) -> None:
        """Nothing reads it, so it is not worth a round trip of its own."""
        if pipeline is not None:
            super().set_state(state, pipeline)


class WorkQueue:
    def __init__(
        self, topology: Topology, perform: Callable[[list[Item]], Coroutine[Any, Any, None]]
    ) -> None:
        self._topology = topology
        self._queue = self._open()
        self._perform = perform
        self._loop = asyncio.get_running_loop()
        self._stopping = threading.Event()
        self._worker: _Worker | None = None
        threading.Thread(target=self._work, name="rq", daemon=True).start()

    async def enqueue(self, items: list[Item]) -> None:
        waiting = await asyncio.to_thread(self._enqueue, items)
        while waiting > BACKLOG:
            await asyncio.sleep(0.01)
            waiting = await asyncio.to_thread(len, self._queue)

    async def close(self) -> None:
        """A job that is cut short loses nothing: its leases end, and it is claimed again."""
        self._stopping.set()
        if worker := self._worker:
            signing_off = threading.Thread(target=self._sign_off, args=(worker,), daemon=True)
            signing_off.start()
            await asyncio.to_thread(signing_off.join, 1)

    def _open(self) -> Queue:
        return Queue(NAME, self._topology.client(), serializer=JSONSerializer)

    def _enqueue(self, items: list[Item]) -> int:
        jobs = [
            Queue.prepare_data(
                attend,
                (items[start : start + JOB_SIZE],),
                description="attend",
                timeout=-1,
                ttl=JOB_SECONDS,
                result_ttl=0,
                failure_ttl=JOB_SECONDS,
            )
            for start in range(0, len(items), JOB_SIZE)
        ]
        self._queue.enqueue_many(jobs)
        return len(self._queue)

    def _work(self) -> None:
        _perform.set(self._run)
        while not self._stopping.is_set():
            try:
                self._take_jobs()
            except RedisError as error:
                logger.debug("the queue is away: %s", error)
            except Exception:
                logger.exception("rq failed, and is being started again")
            self._stopping.wait(0.25)

    def _take_jobs(self) -> None:
        """In place of `Worker.work`, which needs the main thread, for its signals."""
        queue = self._open()
        worker = self._worker = _Worker(
            [queue],
            connection=queue.connection,
            serializer=JSONSerializer,
            worker_ttl=16,  # rq then waits 1 s at a time for a job
            maintenance_interval=60,
        )
        worker.register_birth()  # type: ignore[no-untyped-call]
        try:
            while not self._stopping.is_set():
                if taken := worker.dequeue_job_and_maintain_ttl(worker.dequeue_timeout):
                    worker.execute_job(*taken)
        finally:
            self._sign_off(worker)

    def _run(self, items: list[Item]) -> None:
        if not self._stopping.is_set():
            asyncio.run_coroutine_threadsafe(self._perform(items), self._loop).result()

    @staticmethod
    def _sign_off(worker: Any) -> None:
        with suppress(RedisError):
            worker.register_death()
