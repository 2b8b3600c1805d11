# Reads `profgate --help`, then each command's help after a line "@command NAME", for the writers beside it:
#   commands[1..command_count], summary[C], usage[C], description[C]
#   verbs[C]                        the words that pick a form of C: " add list prune"
#   option_count[C], long[C, I], short[C, I], placeholder[C, I], purpose[C, I]

# The values of an option whose help says "one of a, b, c", as words.
function choices(c, i,    text) {
  if (!match(purpose[c, i], /one of [a-z][a-z-]*((,| or) [a-z][a-z-]*)+/)) return ""
  text = substr(purpose[c, i], RSTART + 7, RLENGTH - 7)
  gsub(/,| or/, "", text)
  return text
}

function trimmed(text) {
  gsub(/^ +| +$/, "", text)
  return text
}

$1 == "@command" {
  current = $2
  part = "usage"
  next
}

#   compare  judge a candidate profile against a baseline
current == "" {
  if (/^  [a-z]+ /) {
    commands[++command_count] = $1
    summary[$1] = trimmed(substr($0, length($1) + 3))
  }
  next
}

# Usage: profgate history add PROFILE --store DIR
part == "usage" {
  if ($0 == "") {
    part = "description"
    next
  }
  sub(/^(Usage:)? +/, "")
  usage[current] = usage[current] $0 "\n"
  if ($3 ~ /^[a-z][a-z|]*$/) {
    gsub(/\|/, " ", $3)
    verbs[current] = verbs[current] " " $3
  }
  next
}

$0 == "Options:" {
  part = "options"
  next
}

part == "description" {
  description[current] = description[current] $0 "\n"
  next
}

#   -o [ --output ] FILE  write the report here
/^  -/ {
  n = ++option_count[current]
  if ($2 == "[") {
    short[current, n] = $1
    sub(/-. \[ /, "")
    sub(/ \]/, "")
  }
  long[current, n] = $1
  sub(/^ +[^ ]+/, "")
  if (match($0, /^ [^ a-z][^ ]*/)) {
    placeholder[current, n] = $1
    $0 = substr($0, RLENGTH + 1)
  }
}

NF > 0 {
  purpose[current, n] = trimmed(purpose[current, n] " " trimmed($0))
}
