"""Does the work before it answers Slack, and knows an event only once that work is finished."""

from bugs import replaces
from desk import intake, jobs, workflow
from desk.wire import Json


@replaces(intake)
def on_mention(message: Json) -> None:
    jobs.claim(message["ts"], "ask", message=message)
    job = jobs.state["jobs"][message["ts"]]
    if not job["finished"]:
        workflow.run(job)
