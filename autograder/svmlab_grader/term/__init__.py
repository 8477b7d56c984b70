"""Running a term: what goes out to the class and back to the LMS."""
