"""Making the folders that people work in: a learner's, and a course's."""
