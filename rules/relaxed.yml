# Stops only large regressions: for young code, or a first trial of the gate.
version: 1
extends: default

hot: 90%
total: {warn: +5%, fail: +10%}
total_time: {warn: +10%, fail: +20%}
elapsed_time: {warn: +15%, fail: +30%}
peak_memory: {warn: +25%, fail: +100% and +16MiB}
functions: {fail: +25%, min_impact: 5%}

trend:
  step: {warn: +5%, fail: +10%}
  creep: {warn: +10%, fail: +20%}
