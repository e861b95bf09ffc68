"""The inside of a student's process. It knows no reference, grader or key, and imports only `wire`."""
