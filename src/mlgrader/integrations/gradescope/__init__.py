"""A Gradescope autograder. `setup.sh` and `run_autograder` are the two scripts that Gradescope calls."""
