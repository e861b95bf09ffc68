"""nbgrader's gradebook, as a view of the record. It is written from the record, and read for what people put there."""
