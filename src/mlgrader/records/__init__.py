"""What each student has earned. docs/design.md describes the record, and docs/marks.md gives the rules.

`record` holds one student's week, and `store` keeps it. `standing` turns a record and the `rules` into what every
table, page and file shows. `week` is the way in, and the only writer.
"""
