# Writes the zsh completion from what help.awk has read.

# For use inside single quotes, in a specification of _arguments or _describe.
function zsh_text(text) {
  gsub(/\[|\]|:|\\/, "\\\\&", text)
  gsub(/'/, "'\"'\"'", text)
  return text
}

function zsh_option(c, i, name,    value) {
  if (placeholder[c, i]) {
    value = ":" zsh_text(placeholder[c, i]) ":" (choices(c, i) ? "(" choices(c, i) ")" : "_files")
  }
  print "    '*" name "[" zsh_text(purpose[c, i]) "]" value "' \\"
}

function zsh_page(c,    i, depth) {
  depth = c ~ / / ? 2 : 1
  print "'" c " '*)\n  shift " depth " words\n  ((CURRENT -= " depth "))\n  _arguments -S \\"
  for (i = 1; i <= option_count[c]; i++) {
    zsh_option(c, i, long[c, i] (placeholder[c, i] ? "=" : ""))
    if (short[c, i]) zsh_option(c, i, short[c, i])
  }
  print "    '*:file:_files'\n  ;;"
}

END {
  print "#compdef profgate\n# zsh completion for " version ", generated from its help."
  print "if ((CURRENT == 2)); then\n  local -a subcommands=("
  for (k = 1; k <= command_count; k++) print "    '" commands[k] ":" zsh_text(summary[commands[k]]) "'"
  print "  )\n  _describe command subcommands\n  return\nfi"
  print "case \"$words[2,CURRENT-1] \" in"
  for (k = 1; k <= command_count; k++) {
    if (verbs[commands[k]]) print "'" commands[k] " ') compadd " verbs[commands[k]] " ;;"
  }
  for (k = 1; k <= page_count; k++) zsh_page(pages[k])
  print "esac"
}
