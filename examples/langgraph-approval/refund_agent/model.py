"""A chat model that follows a script, so that a rehearsal needs no provider and no key."""

import json
import re
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class ScriptedModel(BaseChatModel):
    """It answers from the conversation alone, as a real model does, so a restart does not lose its place."""

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **options: Any) -> "ScriptedModel":
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **options: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=_reply(messages))])


def _reply(messages: list[BaseMessage]) -> AIMessage:
    def call(name: str, **arguments: object) -> AIMessage:
        return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call_{len(messages)}"}])

    last = messages[-1]
    if not isinstance(last, ToolMessage):
        address = re.search(r"[\w.+-]+@[\w-]+(\.[\w-]+)+", last.text)
        return call("list_charges", email=address[0]) if address else AIMessage("What is your e-mail address?")
    if last.name == "refund":
        return AIMessage(last.text)
    charges = json.loads(last.text)
    if not charges:
        return AIMessage("I found no charge to refund.")
    return call("refund", charge=charges[0]["id"], amount=charges[0]["refundable"])
