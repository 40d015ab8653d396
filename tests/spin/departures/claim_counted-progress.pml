/* progress: Gimlet violated, Spin holds.
   The only process loops for ever. With `-DNP` it is stuck, as `_nr_pr` counts Spin's own claim. */
init { bit b; do :: _nr_pr == 1 -> b = 1 - b od }
