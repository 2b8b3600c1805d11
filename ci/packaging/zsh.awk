# Writes the zsh completion from what help.awk has read.

# For use inside single quotes, in a specification of _arguments or _describe.
function zsh_text(text) {
  gsub(/[][:\\]/, "\\\\&", text)
  gsub(/'/, "'\"'\"'", text)
  return text
}

function zsh_option(c, i, name,    value) {
  if (placeholder[c, i]) {
    value = ":" zsh_text(placeholder[c, i]) ":" (choices(c, i) ? "(" choices(c, i) ")" : "_files")
  }
  print "    '*" name "[" zsh_text(purpose[c, i]) "]" value "' \\"
}

function zsh_command(c,    i) {
  print c ")\n  _arguments -S \\"
  for (i = 1; i <= option_count[c]; i++) {
    zsh_option(c, i, long[c, i] (placeholder[c, i] ? "=" : ""))
    if (short[c, i]) zsh_option(c, i, short[c, i])
  }
  if (verbs[c]) print "    '1:action:(" trimmed(verbs[c]) ")' \\"
  print "    '*:file:_files'\n  ;;"
}

END {
  print "#compdef profgate\n# zsh completion for " version ", generated from its help."
  print "if ((CURRENT == 2)); then\n  local -a subcommands=("
  for (k = 1; k <= command_count; k++) print "    '" commands[k] ":" zsh_text(summary[commands[k]]) "'"
  print "  )\n  _describe command subcommands\n  return\nfi"
  print "shift words\n((CURRENT--))\ncase $words[1] in"
  for (k = 1; k <= command_count; k++) zsh_command(commands[k])
  print "esac"
}
