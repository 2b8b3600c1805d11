# Writes profgate(1) from what help.awk has read.

function roff(text,    lines, count, i, out) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  sub(/\n+$/, "", text)
  count = split(text, lines, "\n")
  for (i = 1; i <= count; i++) {
    if (lines[i] ~ /^ /) lines[i] = ".nf\n" lines[i] "\n.fi"
    else if (lines[i] == "") lines[i] = ".PP"
    else if (lines[i] ~ /^\./) lines[i] = "\\&" lines[i]
    out = out (i > 1 ? "\n" : "") lines[i]
  }
  return out
}

function man_option(c, i) {
  print ".TP"
  printf "\\fB%s\\fR", roff((short[c, i] ? short[c, i] ", " : "") long[c, i])
  print placeholder[c, i] ? " \\fI" roff(placeholder[c, i]) "\\fR" : ""
  print roff(purpose[c, i])
}

END {
  print ".TH PROFGATE 1 \"\" \"" version "\" \"User Commands\""
  print ".nh\n.ad l"
  print ".SH NAME\nprofgate \\- fail a build when a hot path gets slower"
  print ".SH SYNOPSIS\n\\fBprofgate\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]"
  print ".SH DESCRIPTION"
  print "profgate compares two performance profiles function by function,"
  print "applies a project's rules, and names the function and line that got slower."
  print ".SH COMMANDS"
  for (k = 1; k <= page_count; k++) {
    c = pages[k]
    print ".SS " c
    forms = roff(usage[c])
    gsub(/\n/, "\\fR\n.br\n\\fB", forms)
    print "\\fB" forms "\\fR\n.PP\n" roff(description[c])
    for (i = 1; i <= option_count[c]; i++) if (long[c, i] != "--help") man_option(c, i)
  }
  print ".SH EXIT STATUS"
  print ".TP\n0\nNo limit is broken."
  print ".TP\n1\nA regression."
  print ".TP\n2\nNo verdict: bad usage, bad rules, or data that cannot be trusted."
  print ".SH FILES"
  print ".TP\n.I .profgate.yml\nThe rules: the first such file from the working folder up to the git root."
  print ".TP\n.I PREFIX/share/profgate\nThe rule presets, their schema, and the examples."
  print ".TP\n.I PREFIX/share/doc/profgate\nThe manual."
  print ".SH SEE ALSO\n.BR gcov (1),\n.BR gprof (1),\n.BR perf (1),\n.BR valgrind (1)"
}
