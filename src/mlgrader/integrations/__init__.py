"""Other programs: spreadsheets, learning platforms, Gradescope and nbgrader's own commands."""
