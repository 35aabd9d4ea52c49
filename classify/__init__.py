"""Text clean-up, feature groups, the SVM and its evaluation."""
