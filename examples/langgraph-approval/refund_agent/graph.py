"""The agent. The model may read at will, and each refund that it asks for waits at an interrupt."""

import json
from collections.abc import Callable
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import interrupt

from refund_agent import vendors

DECLINED = "We cannot refund this charge."


@tool
def list_charges(email: str) -> str:
    """List the charges of the customer with this e-mail address that can be refunded, newest first."""
    return json.dumps(vendors.refundable_charges(email))


@tool
def refund(charge: str, amount: int) -> str:
    """Ask for a refund of this many cents of a charge. A person decides."""
    raise NotImplementedError("The graph routes this call through `ask` and `decide`.")


def pending(state: MessagesState, config: RunnableConfig) -> tuple[str, dict[str, Any]]:
    """The case's key, and the model's call for a refund."""
    return config["configurable"]["thread_id"], state["messages"][-1].tool_calls[0]


def answer(call: dict[str, Any], text: str) -> MessagesState:
    return {"messages": [ToolMessage(text, name=call["name"], tool_call_id=call["id"])]}


def ask(state: MessagesState, config: RunnableConfig) -> None:
    """A node of its own, since LangGraph runs an interrupted node again from its first line."""
    vendors.post_card(*pending(state, config))


def decide(state: MessagesState, config: RunnableConfig) -> MessagesState:
    key, call = pending(state, config)
    approved = interrupt(call) == "approve"
    return answer(call, vendors.refund(key, call) if approved else DECLINED)


def route(state: MessagesState) -> str:
    calls = state["messages"][-1].tool_calls
    return END if not calls else "ask" if calls[0]["name"] == refund.name else "read"


def build(model: BaseChatModel, decide: Callable[..., MessagesState] = decide) -> StateGraph:
    bound = model.bind_tools([list_charges, refund], parallel_tool_calls=False)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [bound.invoke(state["messages"])]})
    graph.add_node("read", ToolNode([list_charges]))
    graph.add_node("ask", ask)
    graph.add_node("decide", decide)
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", route, ["read", "ask", END])
    graph.add_edge("read", "model")
    graph.add_edge("ask", "decide")
    graph.add_edge("decide", "model")
    return graph
