"""nbgrader's own commands and formgrader's buttons, run by mlgrader. `nbgrader_setup` puts them in place."""
