"""What crosses the pipe between a grader and a student's process. From the student comes data only."""
