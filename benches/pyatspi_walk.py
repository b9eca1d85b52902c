"""The pyatspi peer: reads role, name, states and action names of one app, and prints the node count."""

import sys
from typing import Any

import pyatspi


def walk(node: Any) -> int:
    node.getRole()
    _ = node.name
    node.getState().getStates()
    try:
        actions = node.queryAction()
        for index in range(actions.nActions):
            actions.getName(index)
    except Exception:  # No action interface, or GTK 4 failing on an action that it lists
        pass
    return 1 + sum(walk(child) for child in node if child is not None)


pid = int(sys.argv[1])
print(sum(walk(app) for app in pyatspi.Registry.getDesktop(0) if app is not None and app.get_process_id() == pid))
