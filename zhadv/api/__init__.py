"""One file per job: resolve names, build what is missing, assemble the parts."""
