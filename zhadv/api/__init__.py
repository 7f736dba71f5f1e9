"""One file a job: resolve names, build what is missing, assemble the parts."""
