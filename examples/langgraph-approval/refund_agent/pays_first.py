"""A faulty variant: it pays before the interrupt. Its answers are the same as the correct agent's."""

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import interrupt

from refund_agent import graph, vendors


def decide(state: MessagesState, config: RunnableConfig) -> MessagesState:
    key, call = graph.pending(state, config)
    refunded = vendors.refund(key, call)
    approved = interrupt(call) == "approve"
    return graph.answer(call, refunded if approved else graph.DECLINED)


def build(model: BaseChatModel) -> StateGraph:
    return graph.build(model, decide)
