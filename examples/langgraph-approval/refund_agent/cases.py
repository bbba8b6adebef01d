"""One thread of the graph for each case, kept in SQLite by LangGraph's checkpointer."""

import logging
import sqlite3
import threading
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph
from langgraph.types import Command, StateSnapshot

RETRY_EVERY = 1.0


class Cases:
    """One case moves at a time, so two clicks cannot both find it waiting."""

    def __init__(self, graph: StateGraph, database: str) -> None:
        self._saver = SqliteSaver(sqlite3.connect(database, check_same_thread=False))
        self._agent = graph.compile(checkpointer=self._saver)
        self._lock = threading.Lock()

    def open(self, key: str, message: str) -> None:
        with self._lock:
            if self._state(key).created_at is None:
                self._run(key, {"messages": [("user", message)]})

    def decide(self, key: str, call: str, decision: str) -> None:
        with self._lock:
            if any(waiting.value["id"] == call for waiting in self._state(key).interrupts):
                self._run(key, Command(resume=decision))

    def view(self, key: str) -> dict[str, Any] | None:
        state = self._state(key)
        if state.created_at is None:
            return None
        if state.tasks:
            return {"state": "waiting" if state.interrupts else "working"}
        return {"state": "done", "reply": state.values["messages"][-1].text}

    def recover(self) -> None:
        """Go on with each case that a crash cut short. One that waits at its interrupt just stops there again."""
        for key in {saved.config["configurable"]["thread_id"] for saved in self._saver.list(None)}:
            self._go_on(key)

    def _go_on(self, key: str) -> None:
        with self._lock:
            if self._state(key).tasks:
                self._run(key, None)

    def _run(self, key: str, given: Any) -> None:
        try:
            self._agent.invoke(given, {"configurable": {"thread_id": key}}, durability="sync")
        except Exception:
            logging.exception("%s failed, and will be tried again", key)
            threading.Timer(RETRY_EVERY, self._go_on, [key]).start()

    def _state(self, key: str) -> StateSnapshot:
        return self._agent.get_state({"configurable": {"thread_id": key}})
