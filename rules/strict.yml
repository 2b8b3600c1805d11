# For code where every percent matters, measured on a quiet machine.
version: 1
extends: default

hot: 99%
total: {warn: +0.5%, fail: +1%}
total_time: {warn: +1%, fail: +3%}
elapsed_time: {warn: +2%, fail: +5%}
peak_memory: {warn: +5%, fail: +10%}
functions: {fail: +2%, min_impact: 0.5%}

trend:
  step: {warn: +0.5%, fail: +1%}
  creep: {warn: +1%, fail: +3%}

policy: {inconclusive: fail, unmatched_rule: fail}
