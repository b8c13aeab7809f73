# A job's output is named after all that it depends on (motrepro.experiments.job), so only a missing output reruns it.
rerun-triggers: [mtime]
rerun-incomplete: true
nolock: true # workflow/rules/common.smk holds a lock that a killed run cannot leave behind
scheduler: greedy
quiet: [rules, host]
