"""The student kit of the svmlab course."""
