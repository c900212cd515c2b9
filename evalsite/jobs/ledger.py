from evalsite.jobqueue import Progress, handles
from evalsite.ledger.history import VERIFY_JOB
from evalsite.ledger.sealing import seal_events
from evalsite.ledger.verifying import Verification, verify
from evalsite.models.jobs import Job
from evalsite.periodic import every

every(seconds=5)(seal_events)


@handles(VERIFY_JOB)
def verify_ledger(job: Job, progress: Progress, head: str) -> Verification:
    progress(0)
    seal_events()
    return verify(head).seen_from(job.project_id)
