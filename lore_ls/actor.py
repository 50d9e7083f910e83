"""Who is acting. Withholding, permissions, signatures and scrubbing all follow from this one value."""

import os
from typing import Literal

from lore_ls.agents import AGENTS
from lore_ls.frozen import frozen


@frozen
class Actor:
    """Each workspace is opened for one.

    - `person`: gets every claim, signs with git's `user.name`, and has their text stored as typed.
    - `agent`, over MCP or a hook: gets no withheld claim, signs as an agent and has its text scrubbed. It may not
      change a team instruction or warning.
    - `agent-shell`, an agent that runs the command line: the same, but nothing is refused. It could edit the note's
      file anyway, so what counts is that a reviewer sees who did it.
    - `system`, lore-ls compiling, importing or embedding: must know every claim so as not to store one twice.
    """

    role: Literal["person", "agent", "agent-shell", "system"]
    name: str | None = None
    """An agent's name, if it is known."""

    @property
    def is_agent(self) -> bool:
        return self.role in ("agent", "agent-shell")

    @property
    def is_restricted(self) -> bool:
        """Whether it is refused the changes that are a person's to make."""
        return self.role == "agent"


PERSON = Actor("person")
SYSTEM = Actor("system")


def shell_actor() -> Actor:
    """Returns who runs this command: the agent whose variable is set, else a person."""
    running = (agent for agent in AGENTS.values() if any(map(os.environ.get, agent.shell_variables)))
    return next((Actor("agent-shell", agent.name) for agent in running), PERSON)
