# Reads `profgate --help`, then each page of help after a line "@page COMMAND [VERB]", for the writers:
#   commands[1..command_count], summary[COMMAND], verbs[COMMAND] (such as "add list prune")
#   pages[1..page_count] (such as "history add"), usage[PAGE], description[PAGE]
#   option_count[PAGE], and for each option: long[PAGE, I], short, placeholder, purpose

# The values of an option whose help is a list, as "one of a, b, c" or "a (default), b or c".
function choices(c, i,    text) {
  text = purpose[c, i]
  gsub(/^one of | \(default\)/, "", text)
  if (text !~ /^[a-z-]+((,| or) [a-z-]+)+$/) return ""
  gsub(/,| or/, "", text)
  return text
}

function trimmed(text) {
  gsub(/^ +| +$/, "", text)
  return text
}

$1 == "@page" {
  pages[++page_count] = current = trimmed($2 " " $3)
  if ($3) verbs[$2] = trimmed(verbs[$2] " " $3)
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
