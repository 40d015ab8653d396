/* alone: Gimlet holds, Spin violated.
   Spin's `_nr_pr` counts the claim. */
byte n;
init { n = _nr_pr }
ltl alone { [] (n < 2) }
