# Writes the bash completion from what help.awk has read.

function bash_page(c,    i, options) {
  print "  '" c " '*)"
  print "    case $previous in"
  for (i = 1; i <= option_count[c]; i++) {
    options = options " " long[c, i]
    if (placeholder[c, i]) {
      print "    " long[c, i] (short[c, i] ? " | " short[c, i] : "") ") words='" choices(c, i) "' ;;"
    }
  }
  print "    *) [[ $current == -* ]] && words='" trimmed(options) "' ;;"
  print "    esac\n    ;;"
}

END {
  for (k = 1; k <= command_count; k++) names = names commands[k] " "
  print "# bash completion for " version ", generated from its help. Where no word fits, bash offers files."
  print "_profgate() {"
  print "  local current=$2 previous=$3 words=''"
  print "  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}"
  print "  case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in"
  print "  *' -- '*) ;;"
  print "  ' ') words='" names "--help --version' ;;"
  for (k = 1; k <= command_count; k++) {
    if (verbs[commands[k]]) print "  '" commands[k] " ') words='" verbs[commands[k]] "' ;;"
  }
  for (k = 1; k <= page_count; k++) bash_page(pages[k])
  print "  esac"
  print "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")"
  print "}"
  print "complete -o default -o bashdefault -F _profgate profgate"
}
