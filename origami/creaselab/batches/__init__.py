"""`batch`: many folds or runs, each in a process that may fail, with a row for each."""
