/* accept+fair: Gimlet holds, Spin violated.
   `q` passes its label once. With `-f`, pan reports an "accept stutter" in a later state, from a mark left on its stack. */
proctype p() { bit b; do :: b = 1 :: skip; false od }
proctype q() { skip; accept1: skip; false }
init { run p(); run q() }
