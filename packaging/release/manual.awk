# Makes a manual page of a page of docs/reference.

function escaped(text) {
  gsub(/\\/, "&e", text)
  gsub(/-/, "\\\\&", text)
  return "\\&" text
}

# Less Markdown's own escapes.
function prose(text) {
  gsub(/\\\*/, "*", text)
  gsub(/\\</, "<", text)
  gsub(/\\~/, "~", text)
  return escaped(text)
}

/^```/ { print (literal = !literal) ? ".PP\n.nf" : ".fi"; next }
literal { print escaped($0); next }
/^(<!--|$)/ { next }
/^# / { program = $2; printf ".TH %s 1 \"\" \"%s %s\"\n", toupper(program), program, version; next }
!named++ { print ".SH NAME\n" program " \\- " $0 "\n.SH \"OPTIONS AND COMMANDS\""; next }
/^## / { print ".SH \"" substr($0, 4) "\""; next }
/^### / { print ".SS \"" substr($0, 5) "\""; next }
/^- / {
  term = substr($0, 4)
  sub(/(`|\]\([^)]*\)): .*/, "", term)
  print ".TP\n\\fB" escaped(term) "\\fR\n" prose(substr($0, index($0, ": ") + 2))
  next
}
{ print ".PP\n" prose($0) }
