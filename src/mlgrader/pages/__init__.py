"""What people read: a student's feedback, the instructor's reports and a study group's board."""
