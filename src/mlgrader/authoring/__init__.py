"""What authors do with a course: start it, build it, translate it and prove its graders."""
