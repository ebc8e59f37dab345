# No `code` trigger: recipes hash the code itself, so a comment or a new checkout reruns nothing.
rerun-triggers: [mtime, params, input]
rerun-incomplete: true
scheduler: greedy
