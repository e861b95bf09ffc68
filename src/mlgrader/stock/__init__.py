"""Our steps of nbgrader's own commands, which formgrader's buttons run too. `nbgrader_setup` puts them in place."""
