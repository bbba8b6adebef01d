"""The tool that turns a brief into checks."""

import asyncio

from pydantic import Field

from greenroom import draft
from greenroom.mcp.table import Call, Json, Tools
from greenroom_core.values import Model

tools = Tools()


class Brief(Model):
    brief: str = Field(description="Plain sentences, such as 'Refund duplicate charges once.' Not a path.")
    seed: str | Json = Field(description="As for open_world. The checks name its records.")
    customer: str | None = Field(None, description="The id of the customer whom the job is about.")


@tools.add(reads_only=True)
async def draft_checks(call: Call, asked: Brief) -> Json:
    """Turn a job's description into checks on a seed's records: refunds, credits, cancellations, retries, approvals
    and notifications. A sentence that is not understood is listed, never guessed at. Nothing is run or written."""
    seed = await asyncio.to_thread(call.seed, asked.seed)
    drafted = await asyncio.to_thread(draft.draft_checks, asked.brief, seed, customer=asked.customer)
    then = []
    if drafted.drafts:
        then.append("Have the user review each check against its `source`. Remove `draft` from those accepted.")
        then.append("Give them to finish_world" + (", after playing `steps` last." if drafted.steps else "."))
    if drafted.not_understood:
        then.append("No check covers the sentences in `not_understood`: reword them, or write their checks yourself.")
    answer = {name: found for name, found in drafted.as_json().items() if found or name == "checks"}
    return answer | {"next": " ".join(then) or "The brief gave no check. Say what must happen, or must not."}
