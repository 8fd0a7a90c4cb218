# Reads two reports of ptxas -v: the yardstick, then ours.
/Function properties for/ { kernel = $NF }
/bytes stack frame/ { stack = $1 }
/Used .* registers/ && NR == FNR { yardstick[kernel] = $5 }
/Used .* registers/ && NR != FNR {
  verdict = $5 <= 1.25 * yardstick[kernel] ? "within bounds" : $5 " registers against " yardstick[kernel]
  print kernel ": " verdict ", " stack " bytes of stack"
}
