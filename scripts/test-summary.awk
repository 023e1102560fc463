# Reads Surefire's reports. Prints the slowest classes and then the totals, and fails if a test was skipped.
function attribute(name) {
  match($0, " " name "=\"[^\"]*")
  return substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3)
}

/<testsuite /             { seconds[attribute("name")] += attribute("time") }
/^ *<testcase /           { all++ }
/^ *<(failure|error)[ >]/ { failed++ }
/^ *<skipped/             { skipped++ }

END {
  # Maven ends with a terminal code and no line end.
  print "\nThe slowest classes:"
  fflush()
  slowest = "sort -rn | sed 15q"
  for (class in seconds) printf "%6.0f s  %s\n", seconds[class], class | slowest
  close(slowest)
  printf "\n%d passed, %d failed\n", all - failed - skipped, failed
  exit skipped > 0
}
